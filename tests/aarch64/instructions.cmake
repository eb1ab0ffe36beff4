# A CAS loop would pass the suite too, so check that PROGRAM holds LSE's instructions.
execute_process(COMMAND "${OBJDUMP}" -d "${PROGRAM}"
                OUTPUT_VARIABLE code COMMAND_ERROR_IS_FATAL ANY)
set(expected "caspal\tx")
foreach(name ldsmax ldsmin ldumax ldumin)
  list(APPEND expected "${name}\tw" "${name}\tx" "${name}al\tx")
endforeach()
foreach(instruction IN LISTS expected)
  string(FIND "${code}" "\t${instruction}" at)
  if(at EQUAL -1)
    message(SEND_ERROR "no '${instruction}' in ${PROGRAM}")
  endif()
endforeach()
