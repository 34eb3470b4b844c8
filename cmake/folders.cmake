set(generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
add_custom_target(schemas)

# Compiles the target's sources of each directory as one unit. Most of the time that a small file
# takes goes on the headers and templates that it shares with its neighbours. So two files of one
# directory cannot use the same name, even in an unnamed namespace.
function(compile_by_directory target)
  get_target_property(sources ${target} SOURCES)
  # A NAME_wire.cpp specialises `encode` and `decode`, which must come before their first use.
  set(wire_sources ${sources})
  list(FILTER wire_sources INCLUDE REGEX "_wire\\.cpp$")
  list(PREPEND sources ${wire_sources})
  list(REMOVE_DUPLICATES sources)
  set_target_properties(${target} PROPERTIES SOURCES "${sources}")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(IS_PREFIX generated_dir ${directory} is_generated)
    cmake_path(RELATIVE_PATH directory BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    if(is_generated)
      set(directory generated)
    endif()
    string(MAKE_C_IDENTIFIER ${directory} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  # Relative paths let another checkout reuse the compiler's cache.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                                             UNITY_BUILD_RELOCATABLE ON)
  # gcc takes each included source for a header, which other units might include too.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# Makes the library sidekey_<folder> from the folder's sources and Cap'n Proto schemas.
# It may include only from the folders after USES, which it links with the libraries after LINKS.
function(sidekey_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  file(GLOB_RECURSE schemas CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${folder}/*.capnp)
  set(generated)
  foreach(schema IN LISTS schemas)
    set(outputs ${generated_dir}/${schema}.c++ ${generated_dir}/${schema}.h)
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND ${CAPNP_EXECUTABLE} compile -o ${CAPNPC_CXX_EXECUTABLE}:${generated_dir}
              -I . -I ${CAPNP_INCLUDE_DIRECTORY} ${schema}
      DEPENDS ${schema}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      VERBATIM)
    list(APPEND generated ${outputs})
  endforeach()
  add_custom_target(${folder}_schemas DEPENDS ${generated})
  add_dependencies(schemas ${folder}_schemas)

  file(GLOB_RECURSE checked CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h ${folder}/*.capnp)
  list(JOIN arg_USES "," allowed)
  set(stamp ${PROJECT_BINARY_DIR}/${folder}.includes-checked)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDER=${folder} -DALLOWED=${allowed}
            -P ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${checked} cmake/check_includes.cmake
    COMMENT "Checking what ${folder}/ includes"
    VERBATIM)
  add_custom_target(${folder}_includes DEPENDS ${stamp})

  add_library(sidekey_${folder} STATIC ${sources} ${generated})
  add_dependencies(sidekey_${folder} ${folder}_schemas ${folder}_includes)
  target_include_directories(sidekey_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_include_directories(sidekey_${folder} SYSTEM PUBLIC ${generated_dir})
  compile_by_directory(sidekey_${folder})
  list(TRANSFORM arg_USES PREPEND sidekey_)
  target_link_libraries(sidekey_${folder} PUBLIC ${arg_USES} ${arg_LINKS})
endfunction()
