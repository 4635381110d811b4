#include "window.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <png.h>

kfade_loader window_open(void)
{
    static const EGLint config_attributes[] = { EGL_SURFACE_TYPE,
                                                EGL_PBUFFER_BIT,
                                                EGL_RENDERABLE_TYPE,
                                                EGL_OPENGL_BIT,
                                                EGL_RED_SIZE,
                                                8,
                                                EGL_DEPTH_SIZE,
                                                16,
                                                EGL_NONE };
    static const EGLint surface_attributes[] = { EGL_WIDTH, WINDOW_WIDTH, EGL_HEIGHT, WINDOW_HEIGHT,
                                                 EGL_NONE };
    EGLDisplay display =
        eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
    EGLConfig config = nullptr;
    EGLint config_count = 0;
    if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, config_attributes, &config, 1, &config_count) ||
        config_count == 0)
        return nullptr;
    EGLSurface surface = eglCreatePbufferSurface(display, config, surface_attributes);
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, nullptr);
    return eglMakeCurrent(display, surface, surface, context) ? eglGetProcAddress : nullptr;
}

bool window_save_frame(const char *output_directory, int frame_index)
{
    static GLubyte pixels[WINDOW_HEIGHT][WINDOW_WIDTH][3];
    char path[FILENAME_MAX];
    png_image image = { .version = PNG_IMAGE_VERSION,
                        .width = WINDOW_WIDTH,
                        .height = WINDOW_HEIGHT,
                        .format = PNG_FORMAT_RGB };
    glReadPixels(0, 0, WINDOW_WIDTH, WINDOW_HEIGHT, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    /* GL's bottom row comes first, hence the negative stride. */
    return snprintf(path, sizeof path, "%s/frame_%06d.png", output_directory, frame_index) <
               (int)sizeof path &&
           png_image_write_to_file(&image, path, 0, pixels, -(int)sizeof pixels[0], nullptr);
}
