deft_add_library(demos USES deft::base LIBRARIES Boost::headers)
