/* Recognises kfade-render's own outputs by the marker that each file format carries. */
#pragma once

/* False if the file at `path` cannot be read. */
bool kf_is_own_output(const char *path);
