find_package(Boost CONFIG REQUIRED COMPONENTS context)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB scenarios CONFIGURE_DEPENDS *_test.cpp)
list(FILTER sources EXCLUDE REGEX "(/main|_test)\\.cpp$")
add_library(sidekey_simulation STATIC ${sources})
target_link_libraries(sidekey_simulation PUBLIC sidekey_coordinator sidekey_worker Boost::context)
target_compile_options(sidekey_simulation PRIVATE -O1)
compile_by_directory(sidekey_simulation)

add_executable(sidekey_sim main.cpp)
target_link_libraries(sidekey_sim PRIVATE sidekey_simulation)
add_test(NAME "simulation: 200 seeds" COMMAND sidekey_sim --seeds 1-200)
set_tests_properties("simulation: 200 seeds" PROPERTIES TIMEOUT 600)

add_executable(sidekey_scenarios ${scenarios})
target_link_libraries(sidekey_scenarios PRIVATE sidekey_simulation Catch2::Catch2WithMain)
target_compile_options(sidekey_scenarios PRIVATE -O0)
compile_by_directory(sidekey_scenarios)
catch_discover_tests(sidekey_scenarios TEST_PREFIX "simulation: " DISCOVERY_MODE PRE_TEST
                     PROPERTIES TIMEOUT 600)
