# The programs in this folder must be those in SHA256SUMS, no more and no fewer, byte for byte.
file(GLOB programs RELATIVE "${CMAKE_CURRENT_LIST_DIR}" "${CMAKE_CURRENT_LIST_DIR}/*.cpp")
execute_process(COMMAND "${CMAKE_COMMAND}" -E sha256sum ${programs}
                WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}"
                OUTPUT_VARIABLE actual COMMAND_ERROR_IS_FATAL ANY)
file(READ "${CMAKE_CURRENT_LIST_DIR}/SHA256SUMS" recorded)
if(NOT actual STREQUAL recorded)
  message(FATAL_ERROR "A release's program is never edited; a new release adds a file and its "
                      "line in SHA256SUMS.\nRecorded:\n${recorded}Found:\n${actual}")
endif()
