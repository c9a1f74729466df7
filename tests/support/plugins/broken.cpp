// Built once for each way in which a plugin can be broken. It spells out the export by hand.
#define EXPORT extern "C" __attribute__((visibility("default")))

#if defined(BROKEN_undefined_symbol)
extern "C" int function_that_nobody_defines();
EXPORT int deft_plugin_robot_undefined_symbol() { return function_that_nobody_defines(); }
#elif defined(BROKEN_wrong_abi)
EXPORT const int deft_plugin_robot_wrong_abi = 999;
#elif defined(BROKEN_duplicate)
EXPORT const int deft_plugin_robot_shadow_hand = 1;
#else
EXPORT int something_else() { return 0; }
#endif
