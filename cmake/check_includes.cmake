# Fails if a source under ROOT/FOLDER includes from a folder that is not in ALLOWED, a list with
# commas. Run with `cmake -P`.
string(REPLACE "," "|" allowed "${FOLDER},${ALLOWED}")
string(REGEX REPLACE "\\|$" "" allowed "${allowed}")
file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${FOLDER}/*.cpp ${ROOT}/${FOLDER}/*.h
     ${ROOT}/${FOLDER}/*.capnp)
set(ours "bench|cli|coordinator|indexes|jobs|query|shared|test|worker")
foreach(file IN LISTS files)
  file(STRINGS ${ROOT}/${file} lines REGEX "^ *# *include *(\"|<(${ours})/)|import \"")
  foreach(line IN LISTS lines)
    if(line MATCHES "\\.\\./" OR NOT line MATCHES "[\"<]/?(${allowed}|capnp)/")
      message(SEND_ERROR "${file} may not have: ${line}\nSee docs/architecture.md.")
    endif()
  endforeach()
endforeach()
