/* Measures the PSNR of a decoded fade against an unrounded reference.
 *
 *     fade-psnr IMAGE.rgb in|out linear|smooth|stepped FRAMES < luma
 *
 * stdin holds each frame's 16-bit BT.709 luma plane. Prints the PSNR of the whole video, of its
 * worst frame, and of each fifth. "stepped" is linear, quantized to the 255 steps that
 * kfade-render(1) defines. */
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SEGMENT_COUNT = 5 };

static double compute_psnr(double mean_squared_error)
{
    return 10 * log10(255.0 * 255.0 / mean_squared_error);
}

static double compute_frame_mse(const float *source_luma, const guint16 *luma, size_t pixel_count,
                                double gain)
{
    double sum = 0;
    for (size_t i = 0; i < pixel_count; i++) {
        const double error = 16 + source_luma[i] * gain - luma[i] / 256.0;
        sum += error * error;
    }
    return sum / (double)pixel_count;
}

static double apply_easing(const char *name, double progress)
{
    if (strcmp(name, "smooth") == 0)
        return progress * progress * (3 - 2 * progress);
    return strcmp(name, "stepped") == 0 ? round(255 * progress) / 255 : progress;
}

int main(int argc, char **argv)
{
    g_autofree char *image = nullptr;
    size_t size = 0;
    if (argc != 5 || !g_file_get_contents(argv[1], &image, &size, nullptr))
        return 2;
    const size_t pixel_count = size / 3;
    const gint64 frame_count = g_ascii_strtoll(argv[4], nullptr, 10);
    float *source_luma = g_new(float, pixel_count);
    guint16 *luma = g_new(guint16, pixel_count);
    for (size_t i = 0; i < pixel_count; i++) {
        const guint8 *rgb = (const guint8 *)image + 3 * i;
        source_luma[i] = (float)((0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2]) * 219 / 255);
    }
    double total_error = 0;
    double max_error = 0;
    double segment_errors[SEGMENT_COUNT] = { 0 };
    gint64 frame = 0;
    for (; frame < frame_count && fread(luma, sizeof *luma, pixel_count, stdin) == pixel_count;
         frame++) {
        const double eased = apply_easing(argv[3], (double)frame / (double)(frame_count - 1));
        const double error = compute_frame_mse(source_luma, luma, pixel_count,
                                               strcmp(argv[2], "in") == 0 ? eased : 1 - eased);
        total_error += error;
        max_error = MAX(max_error, error);
        segment_errors[frame * SEGMENT_COUNT / frame_count] += error;
    }
    g_free(luma);
    g_free(source_luma);
    printf("%.2f %.2f", compute_psnr(total_error / (double)frame_count), compute_psnr(max_error));
    for (int i = 0; i < SEGMENT_COUNT; i++)
        printf(" %.1f", compute_psnr(segment_errors[i] * SEGMENT_COUNT / (double)frame_count));
    printf("\n");
    return frame == frame_count ? 0 : 1;
}
