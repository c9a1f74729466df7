deft_add_library(deploy USES deft::run deft::demos deft::camera deft::student deft::support)
