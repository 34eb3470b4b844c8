set(generated_dir ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
add_custom_target(schemas)

# Makes the library sidekey_<folder> from the folder's sources and Cap'n Proto schemas.
# The other arguments are what it links.
function(sidekey_folder folder)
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

  add_library(sidekey_${folder} STATIC ${sources} ${generated})
  add_dependencies(sidekey_${folder} ${folder}_schemas)
  target_include_directories(sidekey_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_include_directories(sidekey_${folder} SYSTEM PUBLIC ${generated_dir})
  target_link_libraries(sidekey_${folder} PUBLIC ${ARGN})
endfunction()
