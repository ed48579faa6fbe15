cmake_minimum_required(VERSION 3.13)
project(user C)

find_package(tenon 0.1 REQUIRED)
add_executable(shared main.c)
target_link_libraries(shared tenon::tenon)
add_executable(static main.c)
target_link_libraries(static tenon::static)
