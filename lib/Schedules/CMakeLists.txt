add_library(WeftSchedules STATIC ScheduleFile.cpp)
target_link_libraries(WeftSchedules PUBLIC WeftSupport)
