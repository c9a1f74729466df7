add_subdirectory(check)
add_subdirectory(model)
add_subdirectory(urdf)

deft_add_plugin(shadow_hand SOURCES shadow_hand/shadow_hand.cpp USES deft::base)
deft_add_plugin(fr3_sharpa SOURCES fr3_sharpa/arm.cpp fr3_sharpa/hand.cpp fr3_sharpa/fr3_sharpa.cpp USES deft::base)
