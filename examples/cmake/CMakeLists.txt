# Builds the programs of ../requests with an installed tsdlc:
#     cmake -B build && cmake --build build && TSDLC_OUTPUT=trace build/app && build/read-app
#     cmake -B build-m4 --toolchain cortex-m4.cmake && cmake --build build-m4
cmake_minimum_required(VERSION 3.20)
project(requests C)

find_package(tsdlc 0.1 REQUIRED)

add_executable(firmware ../requests/firmware.c)
tsdlc_generate(firmware ../requests/board.tsdl FREESTANDING)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Generic")
    add_executable(app ../requests/main.c ../requests/load.c)
    tsdlc_generate(app ../requests/app.tsdl)

    add_executable(read-app ../requests/read.c)
    tsdlc_generate(read-app ../requests/app.tsdl READER NO_WRITER)
endif()
