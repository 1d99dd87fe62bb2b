# Programs that fit the library's constants again.
add_library(window_error STATIC window_error.c)
target_include_directories(window_error PUBLIC .)
target_link_libraries(window_error PUBLIC gridwave_engine)

add_executable(gridwave-fit-window fit_window.c)
target_link_libraries(gridwave-fit-window PRIVATE window_error)
