deft_add_library(checks USES deft::test_kit deft::robot_model deft::playback)
