# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# Runs COMMAND. Its output must match every regular expression in PRESENT and none in ABSENT.
execute_process(COMMAND ${COMMAND} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
foreach(pattern IN LISTS PRESENT)
  if(NOT output MATCHES "${pattern}")
    message(SEND_ERROR "missing from the output: ${pattern}")
  endif()
endforeach()
foreach(pattern IN LISTS ABSENT)
  if(output MATCHES "${pattern}")
    message(SEND_ERROR "unwanted in the output: ${CMAKE_MATCH_0}")
  endif()
endforeach()
