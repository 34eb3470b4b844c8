# Only `./run fuzz` builds this, with clang, in a build whose libraries are all instrumented. Other
# builds replay the targets in sidekey_tests.
file(GLOB targets CONFIGURE_DEPENDS *.cpp)
list(FILTER targets EXCLUDE REGEX "_test\\.cpp$")
add_executable(sidekey_fuzz ${targets})
target_link_libraries(sidekey_fuzz PRIVATE sidekey_cli)
target_link_options(sidekey_fuzz PRIVATE -fsanitize=fuzzer)
compile_by_directory(sidekey_fuzz)
