if(TARGET WeftProfile)
  add_executable(weft-profile Arguments.cpp Main.cpp)
  target_link_libraries(weft-profile PRIVATE WeftProfile)
endif()
