add_subdirectory(driver)
add_subdirectory(weft)
add_subdirectory(weft-fp64)
add_subdirectory(weft-profile)
