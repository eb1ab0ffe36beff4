# Each folder holds a backend.hpp. Those that a policy can name have a tag. `host` serves the CPU
# under all of them, and `unknown` refuses any other processor.
set(tagged_backends cas cuda ptx hip sycl)
set(backends ${tagged_backends} host unknown)

set(choices AUTO ${tagged_backends})
list(TRANSFORM choices TOUPPER)
set_property(CACHE FLOATOMIC_BACKEND PROPERTY STRINGS ${choices})
string(TOUPPER "${FLOATOMIC_BACKEND}" chosen)
if(NOT chosen IN_LIST choices)
  list(JOIN choices ", " choices)
  message(FATAL_ERROR "floatomic: FLOATOMIC_BACKEND is '${FLOATOMIC_BACKEND}'; use one of ${choices}")
endif()
string(REPLACE AUTO automatic FLOATOMIC_DEFAULT_BACKEND "${chosen}")
string(TOLOWER "${FLOATOMIC_DEFAULT_BACKEND}" FLOATOMIC_DEFAULT_BACKEND)

# Links give the build tree the spelling of the installed one, <floatomic/backends/...>.
set(FLOATOMIC_BACKEND_INCLUDES "")
file(MAKE_DIRECTORY "${FLOATOMIC_GENERATED_INCLUDE_DIR}/floatomic/backends")
foreach(backend IN LISTS backends)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${backend}"
       "${FLOATOMIC_GENERATED_INCLUDE_DIR}/floatomic/backends/${backend}" SYMBOLIC)
  install(DIRECTORY ${backend} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/floatomic/backends")
  string(APPEND FLOATOMIC_BACKEND_INCLUDES "#include <floatomic/backends/${backend}/backend.hpp>\n")
endforeach()
configure_file("${PROJECT_SOURCE_DIR}/src/config.hpp.in"
               "${FLOATOMIC_GENERATED_INCLUDE_DIR}/floatomic/config.hpp" @ONLY)

add_subdirectory(opencl)
