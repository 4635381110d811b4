/* FFmpeg's decoder accepts malformed frames, so these tests parse them according to SMPTE RDD 36.
 */
#include "pixels.h"

#include <math.h>

typedef struct bit_reader {
    const uint8_t *data;
    size_t position, end; /* in bits */
} bit_reader;

/* Bits past `end` read as zero, and `position` still advances to show the overrun. */
static unsigned read_bits(bit_reader *reader, int count)
{
    unsigned value = 0;
    for (; count > 0; count--, reader->position++) {
        const size_t position = reader->position;
        value = value << 1 |
                (position < reader->end ? reader->data[position / 8] >> (7 - position % 8) & 1 : 0);
    }
    return value;
}

/* Consumes the next `size` bytes, and returns a reader for them. */
static bit_reader split_reader(bit_reader *reader, size_t size)
{
    const bit_reader subreader = { reader->data, reader->position,
                                   MIN(reader->position + 8 * size, reader->end) };
    reader->position += 8 * size;
    return subreader;
}

static unsigned read_alpha_difference(bit_reader *reader)
{
    if (read_bits(reader, 1))
        return read_bits(reader, 16);
    const unsigned size = read_bits(reader, 6) + 1;
    return read_bits(reader, 1) ? -size : size;
}

static unsigned read_alpha_run(bit_reader *reader)
{
    if (read_bits(reader, 1))
        return 1;
    const unsigned extra_count = read_bits(reader, 4);
    return 1 + (extra_count ? extra_count : read_bits(reader, 11));
}

/* Decodes a slice's alpha into *frame. Returns whether the runs fill the slice exactly. */
static bool read_alpha(bit_reader slice, const rgba_frames *frame, int left, int top,
                       int slice_width)
{
    bit_reader header = slice;
    size_t alpha_offset = read_bits(&header, 5);
    read_bits(&header, 11);
    for (int plane = 0; plane < 3; plane++)
        alpha_offset += read_bits(&header, 16);
    split_reader(&slice, alpha_offset);
    uint16_t alpha = UINT16_MAX;
    int count = 0;
    while (count < 16 * slice_width) {
        alpha = (uint16_t)(alpha + read_alpha_difference(&slice));
        for (unsigned run = read_alpha_run(&slice); run > 0; run--, count++) {
            const int x = left + count % slice_width;
            const int y = top + count / slice_width;
            if (x < frame->width && y < frame->height)
                get_pixel(frame, 0, x, y)[3] = (uint8_t)lround(alpha / 257.0);
        }
    }
    return count == 16 * slice_width && (slice.position + 7) / 8 == slice.end / 8;
}

static int count_invalid_slices(bit_reader picture, const rgba_frames *frame)
{
    const size_t size = (picture.end - picture.position) / 8;
    CHECK_EQUAL(read_bits(&picture, 8), 8 << 3);
    CHECK_EQUAL(read_bits(&picture, 32), size);
    const size_t slice_count = read_bits(&picture, 16);
    const int max_slice_width = 16 << (read_bits(&picture, 8) >> 4);
    bit_reader table = split_reader(&picture, 2 * slice_count);
    const int padded_width = (frame->width + 15) / 16 * 16;
    int invalid_count = 0;
    for (int top = 0; top < frame->height; top += 16) {
        for (int left = 0, slice_width = max_slice_width; left < padded_width;
             left += slice_width) {
            while (left + slice_width > padded_width)
                slice_width /= 2;
            invalid_count += !read_alpha(split_reader(&picture, read_bits(&table, 16)), frame, left,
                                         top, slice_width);
        }
    }
    CHECK(table.position == table.end && picture.position == picture.end);
    return invalid_count;
}

/* Checks the header of the only frame in x.mov, and returns a reader for its picture data. */
static bit_reader read_frame(char **data, int alpha_type)
{
    size_t size = 0;
    RUN("run_ffmpeg -i x.mov -c copy -f rawvideo frame");
    CHECK(g_file_get_contents("frame", data, &size, nullptr));
    bit_reader frame = { (uint8_t *)*data, 0, 8 * size };
    CHECK_EQUAL(read_bits(&frame, 32), size);
    CHECK_EQUAL(read_bits(&frame, 32), 0x69637066); /* icpf */
    bit_reader header = split_reader(&frame, read_bits(&frame, 16) - 2);
    CHECK_EQUAL(read_bits(&header, 16), 1); /* bitstream_version 1 is required for 4:4:4 */
    split_reader(&header, 8);
    CHECK_EQUAL(read_bits(&header, 8), 3 << 6); /* 4:4:4, progressive */
    split_reader(&header, 4);
    CHECK_EQUAL(read_bits(&header, 8), alpha_type);
    return frame;
}

static void test_opaque_frame_has_valid_header(void)
{
    g_autofree char *data = nullptr;
    RUN("kfade-render $DAWN --size 64x36 --frames last -o x.mov");
    read_frame(&data, 0);
}

static void test_alpha_runs_fill_slices_and_are_lossless(void)
{
    /* The first size has slices of 8, 4, 2 and 1 macroblocks. */
    static const int sizes[][2] = { { 368, 256 }, { 150, 70 }, { 2, 2 } };
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_auto(rgba_frames) picture = create_noise_frame(sizes[i][0], sizes[i][1], true);
        /* Constant rows produce long runs. */
        for (int y = 5; y < picture.height; y += 9)
            memset(get_pixel(&picture, 0, 0, y), y, 4 * (size_t)picture.width);
        save_png(&picture, "in.png", true);
        RUN("rm -f x.mov; kfade-render in.png --color transparent --frames last -o x.mov");
        g_autofree char *data = nullptr;
        g_auto(rgba_frames) decoded = create_frame(picture.width, picture.height);
        CHECK_EQUAL(count_invalid_slices(read_frame(&data, 2), &decoded), 0);
        int mismatch_count = 0;
        for (int position = 3; position < 4 * picture.width * picture.height; position += 4)
            mismatch_count += decoded.data[position] != picture.data[position];
        CHECK_EQUAL(mismatch_count, 0);
    }
}

static void test_slow_fade_changes_every_frame(void)
{
    enum { FRAME_COUNT = 600 };
    /* BT.709 in limited range: red, and blue. */
    static const double from[3] = { 250.2, 409.3, 960 };
    static const double to[3] = { 127.2, 960, 470.9 };
    g_auto(rgba_frames) red = create_solid_frame(2, 2, 0xff0000ff);
    save_png(&red, "in.png", false);
    RUN("kfade-render in.png --color blue --fade out -s 20 -o x.mov\n"
        "run_ffmpeg -i x.mov -pix_fmt yuv444p12le -f rawvideo x.yuv\n"
        "kfade-render $DAWN --size 64x36 -s 20 -o dawn.mov");
    CHECK_STDOUT("600",
                 "run_ffmpeg -i dawn.mov -f framemd5 - | awk '!/^#/ { print $NF }' | uniq | wc -l");
    g_autofree uint16_t (*frames)[3][4] = nullptr;
    size_t size = 0;
    if (!CHECK(g_file_get_contents("x.yuv", (char **)&frames, &size, nullptr) &&
               size == FRAME_COUNT * sizeof *frames))
        return;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        for (int plane = 0; plane < 3; plane++)
            CHECK_NEAR(frames[frame][plane][3] / 4.0,
                       from[plane] + (to[plane] - from[plane]) * frame / (FRAME_COUNT - 1), 1);
    }
}

TESTS(TEST(test_opaque_frame_has_valid_header), TEST(test_alpha_runs_fill_slices_and_are_lossless),
      TEST(test_slow_fade_changes_every_frame));
