/* A substitute for SDL or GLFW: an offscreen window that saves its frames as PNG files. */
#ifndef GAME_WINDOW_H
#define GAME_WINDOW_H

#include <kfade.h>

enum { WINDOW_WIDTH = 160, WINDOW_HEIGHT = 120 };

/* Makes a GL context current. Returns its function loader, or nullptr on failure. */
kfade_loader window_open(void);
bool window_save_frame(const char *output_directory, int frame_index);

#endif
