/* Detects videos and animations without loading a decoder. */
#pragma once

#include <glib.h>

#define KF_VIDEO_EXTENSIONS                                                                        \
    "3gp avi dv flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv vob webm wmv y4m"

/* Checks the signature, then the extension, so that a corrupt video is reported as a video. False
 * for an image with any extension, and for anything but a regular file. */
bool kf_is_video(const char *path);

/* Whether it is a GIF, PNG or WebP with more than one frame. */
bool kf_is_animation(const char *path);
