deft_add_plugin(effort_rewards SOURCES effort.cpp USES deft::base)
