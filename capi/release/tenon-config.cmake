# Defines tenon::tenon, the shared library, and tenon::static.
if(TARGET tenon::tenon)
  return()
endif()
get_filename_component(_tenon_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(tenon::tenon SHARED IMPORTED)
set_target_properties(tenon::tenon PROPERTIES
  IMPORTED_LOCATION "${_tenon_prefix}/lib/libtenon.so"
  IMPORTED_SONAME libtenon.so
  INTERFACE_INCLUDE_DIRECTORIES "${_tenon_prefix}/include")

add_library(tenon::static STATIC IMPORTED)
set_target_properties(tenon::static PROPERTIES
  IMPORTED_LOCATION "${_tenon_prefix}/lib/libtenon.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_tenon_prefix}/include"
  INTERFACE_LINK_LIBRARIES "stdc++;m;pthread")

unset(_tenon_prefix)
