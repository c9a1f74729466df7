deft_add_plugin(shadow_hand SOURCES shadow_hand/shadow_hand.cpp)
