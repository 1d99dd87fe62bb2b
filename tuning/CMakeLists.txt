# Programs that fit the library's constants again.
add_library(window_error STATIC window_error.c)
target_include_directories(window_error PUBLIC .)
target_link_libraries(window_error PUBLIC gridwave_engine)

add_executable(gridwave-fit-window fit_window.c)
target_link_libraries(gridwave-fit-window PRIVATE window_error)

add_library(tuning STATIC fit.c report.c sample.c sweep.c)
target_include_directories(tuning PUBLIC .)
target_link_libraries(tuning PUBLIC gridwave_engine)

# It looks for the CUDA module in its own folder.
add_executable(gridwave-tune tune.c)
target_link_libraries(gridwave-tune PRIVATE tuning)
set_target_properties(gridwave-tune PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
