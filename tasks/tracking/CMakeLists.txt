deft_add_library(tracking USES deft::demos deft::camera deft::student)

# What a user's task starts from: the shared recipes, and the project that `deft new` copies.
set(DEFT_TRACKING_RECIPES ${CMAKE_CURRENT_SOURCE_DIR}/recipes CACHE INTERNAL "")
_deft_copy_data(deft_tracking_recipes ${DEFT_PLUGIN_DIRECTORY}/tracking_recipes recipes)
_deft_copy_data(deft_tracking_project ${DEFT_PLUGIN_DIRECTORY}/new_tracking_task
                ${PROJECT_SOURCE_DIR}/examples/place_gently)
add_dependencies(deft_tracking deft_tracking_recipes deft_tracking_project)
install(DIRECTORY ${DEFT_PLUGIN_DIRECTORY}/tracking_recipes ${DEFT_PLUGIN_DIRECTORY}/new_tracking_task
        DESTINATION lib/deft)
