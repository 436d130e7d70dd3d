# cmake -B build && cmake --build build && build/words trace pear fig apple
cmake_minimum_required(VERSION 3.20)
project(words C CXX)

find_package(tsdlc 0.1 REQUIRED)

add_executable(words words.cpp)
target_compile_features(words PRIVATE cxx_std_17)
tsdlc_generate(words words.tsdl READER)
