# Builds against an installed libkfade: cmake -S samples/game -B game -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 4.4)
project(kfade-game LANGUAGES C)

find_package(kfade 1 REQUIRED)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(PNG REQUIRED)

add_executable(game game.c window.c)
set_target_properties(game PROPERTIES C_STANDARD 23)
target_link_libraries(game PRIVATE kfade::kfade OpenGL::OpenGL OpenGL::EGL PNG::PNG)
