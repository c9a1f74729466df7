# A user's project that fetches deft from a git URL. .ci/fetch_content builds and runs it.
cmake_minimum_required(VERSION 4.4)
project(user LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # There are none, and GCC cannot scan under a path with an accent.

include(FetchContent)
FetchContent_Declare(deft GIT_REPOSITORY ${DEFT_URL} GIT_TAG ${DEFT_COMMIT})
FetchContent_MakeAvailable(deft)

add_executable(train_die ${deft_SOURCE_DIR}/examples/train_die.cpp)
target_link_libraries(train_die PRIVATE deft::core)
add_subdirectory(${deft_SOURCE_DIR}/examples/point_finger point_finger)
