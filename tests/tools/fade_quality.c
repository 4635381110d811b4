/* Measures each plane of a decoded linear fade against the ideal one, which is never rounded.
 *
 *     fade-quality PICTURE.rgb WIDTH in|out FRAMES 8|10 < frames.yuv
 *
 * Standard input is 4:2:0 BT.709 in limited range, and the fade's colour is black. It prints three
 * figures each for Y, U and V, the last two kinds in 8-bit levels:
 *   - PSNR;
 *   - blurred error, the root mean square of the error's means over blocks, which shows banding;
 *   - step error, the largest difference between the change of the plane's mean from one frame to
 *     the next and that of the exactly rounded fade, which shows as flicker. */
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PLANES = 3, BLOCK = 12 };

typedef struct plane {
    int width, height;
    float black;
    float *picture; /* its distance from black */
    double square_sum, blurred_square_sum, max_step_error;
    double mean; /* of the difference from the exactly rounded frame */
} plane;

/* A chroma sample is the mean of four pixels. */
static plane make_plane(const guint8 *rgb, int width, int height, int index)
{
    static const double matrix[PLANES][3] = {
        { 219 * 0.2126, 219 * 0.7152, 219 * 0.0722 },
        { 112 * -0.2126 / 0.9278, 112 * -0.7152 / 0.9278, 112 },
        { 112, 112 * -0.7152 / 0.7874, 112 * -0.0722 / 0.7874 },
    };
    const double *row = matrix[index];
    const int step = index ? 2 : 1;
    plane p = { .width = width / step, .height = height / step, .black = index ? 128 : 16 };
    p.picture = g_new0(float, (size_t)p.width *(size_t)p.height);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, rgb += 3)
            p.picture[y / step * p.width + x / step] +=
                (float)((row[0] * rgb[0] + row[1] * rgb[1] + row[2] * rgb[2]) / 255 / step / step);
    }
    return p;
}

static bool read_errors(plane *p, int y, float visibility, bool is_high_depth, float *errors)
{
    static guint16 samples[G_MAXUINT16];
    const float *picture = p->picture + (ptrdiff_t)y * p->width;
    if (fread(samples, is_high_depth ? 2 : 1, (size_t)p->width, stdin) != (size_t)p->width)
        return false;
    const float scale = is_high_depth ? 4 : 1;
    float difference_sum = 0;
    for (int x = 0; x < p->width; x++) {
        const float level = is_high_depth ? (float)samples[x] / 4 : (float)((guint8 *)samples)[x];
        const float ideal = p->black + picture[x] * visibility;
        errors[x] = level - ideal;
        difference_sum += level - (float)(int)(ideal * scale + 0.5F) / scale;
    }
    p->mean += (double)difference_sum / p->width / p->height;
    return true;
}

/* Adds up a row of blocks, from the sums of each column of samples. */
static void add_blocks(plane *p, const float *sums, const float *square_sums, int row_count)
{

    for (int left = 0; left < p->width; left += BLOCK) {
        const int column_count = MIN(BLOCK, p->width - left);
        double sum = 0;
        for (int x = left; x < left + column_count; x++) {
            sum += sums[x];
            p->square_sum += square_sums[x];
        }
        p->blurred_square_sum += sum * sum / (row_count * column_count);
    }
}

static bool measure_frame(plane *p, float visibility, bool is_high_depth, bool is_first)
{
    const double previous_mean = p->mean;
    p->mean = 0;
    for (int top = 0; top < p->height; top += BLOCK) {
        const int row_count = MIN(BLOCK, p->height - top);
        g_autofree float *errors = g_new0(float, 3 * (size_t)p->width);
        float *sums = errors + p->width;
        float *square_sums = sums + p->width;
        for (int y = top; y < top + row_count; y++) {
            if (!read_errors(p, y, visibility, is_high_depth, errors))
                return false;
            for (int x = 0; x < p->width; x++) {
                sums[x] += errors[x];
                square_sums[x] += errors[x] * errors[x];
            }
        }
        add_blocks(p, sums, square_sums, row_count);
    }
    p->max_step_error = is_first ? 0 : fmax(p->max_step_error, fabs(p->mean - previous_mean));
    return true;
}

static void print_figures(const plane *planes, int frame_count)
{
    double samples[PLANES];
    for (int i = 0; i < PLANES; i++) {
        samples[i] = (double)frame_count * planes[i].width * planes[i].height;
        printf("%.2f ", 10 * log10(255 * 255 * samples[i] / planes[i].square_sum));
    }
    for (int i = 0; i < PLANES; i++)
        printf("%.3f ", sqrt(planes[i].blurred_square_sum / samples[i]));
    for (int i = 0; i < PLANES; i++)
        printf("%.3f%c", planes[i].max_step_error, i + 1 < PLANES ? ' ' : '\n');
}

int main(int argc, char **argv)
{
    g_autofree char *rgb = nullptr;
    size_t size = 0;
    if (argc != 6 || !g_file_get_contents(argv[1], &rgb, &size, nullptr))
        return 2;
    const int width = (guint16)g_ascii_strtoll(argv[2], nullptr, 10);
    const int frame_count = (int)g_ascii_strtoll(argv[4], nullptr, 10);
    const int height = width ? (int)(size / 3 / (size_t)width) : 0;
    if (height == 0 || width % 2 || height % 2 || frame_count < 2)
        return 2;
    plane planes[PLANES];
    for (int i = 0; i < PLANES; i++)
        planes[i] = make_plane((const guint8 *)rgb, width, height, i);
    bool is_complete = true;
    for (int i = 0; is_complete && i < frame_count * PLANES; i++) {
        const int frame = i / PLANES;
        const float progress = (float)frame / (float)(frame_count - 1);
        const float visibility = strcmp(argv[3], "in") == 0 ? progress : 1 - progress;
        is_complete =
            measure_frame(&planes[i % PLANES], visibility, strcmp(argv[5], "8") != 0, frame == 0);
    }
    if (is_complete)
        print_figures(planes, frame_count);
    for (int i = 0; i < PLANES; i++)
        g_free(planes[i].picture);
    return is_complete ? 0 : 1;
}
