find_package(xsimd REQUIRED CONFIG)

# Narrowest first: of an inline function that several objects share, the linker keeps the first
# copy, which every later one's processor can run.
set(sse2_flags -msse2)
set(avx2_flags -mavx2 -mfma)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512cd -mavx512dq -mavx512bw)
set(engines)
foreach(isa sse2 avx2 avx512)
  add_library(simd_${isa} OBJECT engine.cpp)
  target_link_libraries(simd_${isa} PRIVATE deft::base xsimd)
  target_compile_definitions(simd_${isa} PRIVATE DEFT_SIMD_ISA=${isa})
  target_compile_options(simd_${isa} PRIVATE ${${isa}_flags} -ffp-contract=fast -fvisibility=hidden)
  set_target_properties(simd_${isa} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  list(APPEND engines simd_${isa})
endforeach()

deft_add_plugin(simd SOURCES simd.cpp plan.cpp USES deft::base LIBRARIES xsimd ${engines})
