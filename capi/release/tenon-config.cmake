# Defines tenon::static and, where the archive has a shared library, tenon::tenon.
if(TARGET tenon::static)
  return()
endif()
get_filename_component(_tenon_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

foreach(_tenon_file lib/libtenon.so lib/libtenon.dylib bin/tenon.dll)
  if(EXISTS "${_tenon_prefix}/${_tenon_file}")
    get_filename_component(_tenon_name "${_tenon_file}" NAME)
    add_library(tenon::tenon SHARED IMPORTED)
    set_target_properties(tenon::tenon PROPERTIES
      IMPORTED_LOCATION "${_tenon_prefix}/${_tenon_file}"
      IMPORTED_IMPLIB "${_tenon_prefix}/lib/libtenon.dll.a"
      IMPORTED_SONAME "${_tenon_name}"
      INTERFACE_COMPILE_DEFINITIONS TENON_SHARED
      INTERFACE_INCLUDE_DIRECTORIES "${_tenon_prefix}/include")
  endif()
endforeach()

add_library(tenon::static STATIC IMPORTED)
set_target_properties(tenon::static PROPERTIES
  IMPORTED_LOCATION "${_tenon_prefix}/lib/libtenon.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_tenon_prefix}/include"
  INTERFACE_LINK_LIBRARIES "@SYSTEM_LIBRARIES@")

unset(_tenon_name)
unset(_tenon_prefix)
