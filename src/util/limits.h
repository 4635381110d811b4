#pragma once

/* Each is documented under LIMITS in kfade-render(1). */
constexpr int KF_MAX_DIMENSION = 16384;
constexpr int KF_MAX_FRAME_PIXELS = 1 << 27;
constexpr int KF_MAX_INPUT_PIXELS = 1 << 28;
constexpr int KF_MAX_FRAMES = 1000000;
constexpr int KF_MAX_FPS = 1000;
constexpr int KF_MAX_JOBS = 1024;
constexpr int KF_MAX_OVERLAYS = 1000;
constexpr int KF_MAX_TEXT_BYTES = 10000;
constexpr int KF_MAX_STREAM_BYTES = 1 << 30;
