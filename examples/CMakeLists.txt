set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_executable(gridwave-first first.c)
target_link_libraries(gridwave-first PRIVATE gridwave::gridwave m)
add_test(NAME example.first COMMAND gridwave-first)
set_tests_properties(example.first PROPERTIES
    PASS_REGULAR_EXPRESSION "^frequency 5, amplitude 1\\.00000000\n$")

# The C blocks of a page of the manual are one program. The linter needs only their source.
add_custom_target(manual-sources)
function(add_manual_program page library)
    set(text ${PROJECT_SOURCE_DIR}/docs/${page}.md)
    add_custom_command(OUTPUT manual-${page}.c DEPENDS ${text} VERBATIM
        COMMAND sed -n -e [[/^```c$/,/^```$/{]] -e "/^```/!w manual-${page}.c" -e "}" ${text})
    add_custom_target(manual-${page} DEPENDS manual-${page}.c)
    add_dependencies(manual-sources manual-${page})
    add_executable(gridwave-manual-${page} manual-${page}.c)
    add_dependencies(gridwave-manual-${page} manual-${page})
    target_link_libraries(gridwave-manual-${page} PRIVATE ${library} m)
endfunction()

function(add_manual_test page output)
    add_manual_program(${page} gridwave::gridwave)
    add_test(NAME example.manual.${page} COMMAND gridwave-manual-${page})
    set_tests_properties(example.manual.${page} PROPERTIES PASS_REGULAR_EXPRESSION "^${output}\n$")
endfunction()
add_manual_test(c "7.00\n4\n3.00\n0.00\n4.00\n10.00")
add_manual_test(laplace "0.50 3.00")
add_manual_test(radio 6.00)
add_manual_test(recon 5.00)
add_manual_test(temporal 7.00)

if(TARGET gridwave-mpi)
    add_executable(gridwave-mpi-example mpi.c)
    target_link_libraries(gridwave-mpi-example PRIVATE gridwave-mpi m)
    gridwave_add_mpi_test(example.mpi 2 cpu gridwave-mpi-example)

    add_manual_program(mpi gridwave-mpi)
    gridwave_add_mpi_test(example.manual.mpi 2 cpu gridwave-manual-mpi)
    set_tests_properties(example.manual.mpi PROPERTIES PASS_REGULAR_EXPRESSION "(^|\n)6\\.00\n")
endif()

find_package(PNG)
if(NOT PNG_FOUND)
    message(STATUS "No libpng: building without the demo")
    return()
endif()

add_executable(gridwave-demo demo.c phantom.c picture.c scanner.c trajectory.c)
target_compile_definitions(gridwave-demo PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(gridwave-demo PRIVATE gridwave::gridwave PNG::PNG m)
add_test(NAME example.demo COMMAND gridwave-demo)
set_tests_properties(example.demo PROPERTIES
    PASS_REGULAR_EXPRESSION " 1[3-7]\\..% by gridding, [0-3]\\..% by CG-SENSE")

# A real scanner's trajectory, which is not part of the project.
set(data ${PROJECT_SOURCE_DIR}/../shared/data)
if(DEFINED ENV{GRIDWAVE_DATA})
    set(data $ENV{GRIDWAVE_DATA})
endif()
add_test(NAME example.scanner COMMAND gridwave-demo scanner.png ${data}/projection_coord.npy)
set_tests_properties(example.scanner PROPERTIES
    PASS_REGULAR_EXPRESSION " [2-5]\\..% by gridding, 0\\.[0-5]% by CG-SENSE"
    SKIP_REGULAR_EXPRESSION "projection_coord.npy: No such file")
