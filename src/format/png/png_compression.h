#pragma once

typedef enum kf_png_compression { KF_COMPRESSION_FAST, KF_COMPRESSION_SMALL } kf_png_compression;
