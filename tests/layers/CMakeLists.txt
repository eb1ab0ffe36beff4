find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
floatomic_add_test(layers Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py")
