/* A minimal game loop: a rotating cube fades in, dims for a menu, and fades out to black. Writes
 * the frames to the directory argv[1]. */
#include "window.h"

#include <GL/gl.h>
#include <stdio.h>

enum {
    FRAMES_PER_SECOND = 4,
    MENU_OPEN_FRAME = 6,
    MENU_CLOSE_FRAME = 8,
    GAME_END_FRAME = 10,
    FRAME_COUNT = 16
};

static void init_scene(void)
{
    glClearColor(0.35F, 0.6F, 0.85F, 1);
    glMatrixMode(GL_PROJECTION);
    glFrustum(-0.4, 0.4, -0.3, 0.3, 0.8, 10);
    glMatrixMode(GL_MODELVIEW);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glEnable(GL_COLOR_MATERIAL);
}

static void draw_cube(float degrees)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glLoadIdentity();
    glTranslatef(0, 0, -5.5F);
    glRotatef(degrees, 0.6F, 1, 0.2F);
    for (int face = 0; face < 6; face++) {
        glPushMatrix();
        if (face < 4)
            glRotatef(90.0F * (float)face, 0, 1, 0);
        else
            glRotatef(face == 4 ? 90 : -90, 1, 0, 0);
        glTranslatef(0, 0, 1);
        glColor3f(1, 0.15F * (float)face, 0.2F);
        glRectf(-1, -1, 1, 1);
        glPopMatrix();
    }
}

int main(int argc, char **argv)
{
    kfade *fade = argc == 2 ? kfade_create(window_open()) : nullptr;
    if (!fade) {
        (void)fputs("Usage: game OUTPUT_DIRECTORY (needs Mesa's EGL)\n", stderr);
        return 2;
    }
    init_scene();
    kfade_set_length(fade, 1);
    kfade_fade_in(fade);

    bool ok = true;
    for (int frame = 0; ok && frame < FRAME_COUNT; frame++) {
        if (frame == MENU_OPEN_FRAME)
            kfade_dim(fade);
        else if (frame == MENU_CLOSE_FRAME)
            kfade_clear(fade);
        else if (frame == GAME_END_FRAME)
            kfade_fade_out(fade);
        draw_cube(20 + 15.0F * (float)frame);
        kfade_draw(fade, frame == 0 ? 0 : 1.0 / FRAMES_PER_SECOND);
        ok = window_save_frame(argv[1], frame);
    }
    kfade_destroy(fade);
    return ok ? 0 : 1;
}
