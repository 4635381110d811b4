/* Measures frames of a pan or zoom against a Lanczos resize of the same fractional crop.
 *
 *     motion-psnr IMAGE WxH WxH SCALE,X,Y SCALE,X,Y FRAMES FIRST < frames
 *
 * IMAGE and the frames are raw 16-bit luma of the two sizes. SCALE,X,Y is a pose: the frame's
 * origin is at X,Y in the scaled image. The poses are those of frames 0 and FRAMES - 1, and stdin
 * starts at frame FIRST. Prints the mean and minimum PSNR, the jitter in 0.001 pixels, and the
 * maximum change of sharpness between frames in per cent. */
#include <glib.h>
#include <math.h>
#include <stdio.h>

typedef struct plane {
    int width, height;
    float *samples;
} plane;

/* x and y are the frame's offset from the reference; sharpness is relative to the reference. */
typedef struct frame_metrics {
    double psnr, x, y, sharpness;
} frame_metrics;

static void parse_numbers(const char *text, double *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        char *end = nullptr;
        numbers[i] = g_ascii_strtod(text, &end);
        text = *end ? end + 1 : end;
    }
}

static plane create_plane(int width, int height)
{
    return (plane){ width, height, g_new0(float, (size_t)width *(size_t)height) };
}

static plane create_plane_from_size(const char *text)
{
    double size[2];
    parse_numbers(text, size, 2);
    return create_plane((int)size[0], (int)size[1]);
}

/* Scales the samples to the 8-bit range. */
static bool read_plane(FILE *file, const plane *output)
{
    const size_t count = (size_t)output->width * (size_t)output->height;
    g_autofree guint16 *raw_samples = g_new(guint16, count);
    if (fread(raw_samples, sizeof *raw_samples, count, file) != count)
        return false;
    for (size_t i = 0; i < count; i++)
        output->samples[i] = (float)raw_samples[i] / 256;
    return true;
}

static double get_lanczos_weight(double x)
{
    return x == 0 ? 1 : 3 * sin(G_PI * x) * sin(G_PI * x / 3) / (G_PI * G_PI * x * x);
}

/* Resamples vertically and transposes, so two calls resample both axes. */
static plane resample_and_transpose(const plane *input, double scale, double offset, int count)
{
    const plane output = create_plane(count, input->width);
    const double filter_scale = MAX(1 / scale, 1);
    g_autofree float *sums = g_new(float, (size_t)input->width);
    for (int i = 0; i < count; i++) {
        const double center = (offset + i + 0.5) / scale - 0.5;
        float total = 0;
        memset(sums, 0, (size_t)input->width * sizeof *sums);
        for (int y = (int)ceil(center - 3 * filter_scale); y < center + 3 * filter_scale; y++) {
            const float weight = (float)get_lanczos_weight((y - center) / filter_scale);
            const float *row = input->samples + CLAMP(y, 0, input->height - 1) * input->width;
            for (int x = 0; x < input->width; x++)
                sums[x] += weight * row[x];
            total += weight;
        }
        for (int x = 0; x < input->width; x++)
            output.samples[x * count + i] = sums[x] / total;
    }
    return output;
}

/* The offset is the least-squares fit of the error to the reference's gradients (Lucas-Kanade). */
static frame_metrics compare_planes(const plane *frame, const plane *reference)
{
    const int width = frame->width;
    double xx = 0, xy = 0, yy = 0, xe = 0, ye = 0, ee = 0, gradient_energy = 0,
           reference_gradient_energy = 0;
    for (int y = 1; y < frame->height - 1; y++) {
        for (int x = 1; x < width - 1; x++) {
            const float *expected = reference->samples + y * width + x;
            const float *actual = frame->samples + y * width + x;
            const double dx = (expected[1] - expected[-1]) / 2;
            const double dy = (expected[width] - expected[-width]) / 2;
            const double error = actual[0] - expected[0];
            xx += dx * dx;
            xy += dx * dy;
            yy += dy * dy;
            xe += dx * error;
            ye += dy * error;
            ee += error * error;
            gradient_energy += pow(actual[1] - actual[0], 2) + pow(actual[width] - actual[0], 2);
            reference_gradient_energy +=
                pow(expected[1] - expected[0], 2) + pow(expected[width] - expected[0], 2);
        }
    }
    const double determinant = xx * yy - xy * xy;
    return (frame_metrics){ 10 * log10(255.0 * 255 * (width - 2) * (frame->height - 2) / ee),
                            (yy * xe - xy * ye) / determinant, (xx * ye - xy * xe) / determinant,
                            sqrt(gradient_energy / reference_gradient_energy) };
}

static frame_metrics measure_frame(const plane *frame, const plane *image, double poses[2][3],
                                   double progress)
{
    double pose[3];
    for (int i = 0; i < 3; i++)
        pose[i] = poses[0][i] + (poses[1][i] - poses[0][i]) * progress;
    const plane intermediate = resample_and_transpose(image, pose[0], pose[2], frame->height);
    const plane reference = resample_and_transpose(&intermediate, pose[0], pose[1], frame->width);
    const frame_metrics metrics = compare_planes(frame, &reference);
    g_free(intermediate.samples);
    g_free(reference.samples);
    return metrics;
}

int main(int argc, char **argv)
{
    FILE *file = argc == 8 ? fopen(argv[1], "rb") : nullptr;
    if (!file)
        return 2;
    const plane image = create_plane_from_size(argv[2]);
    const plane frame = create_plane_from_size(argv[3]);
    double poses[2][3];
    parse_numbers(argv[4], poses[0], 3);
    parse_numbers(argv[5], poses[1], 3);
    const double frame_count = g_ascii_strtod(argv[6], nullptr);
    const double first_index = g_ascii_strtod(argv[7], nullptr);
    const bool has_image = read_plane(file, &image);
    (void)fclose(file);

    frame_metrics previous = { 0 };
    double sum = 0, min_psnr = INFINITY, squared_jitter_sum = 0, max_sharpness_change = 0;
    int count = 0;
    for (; has_image && read_plane(stdin, &frame); count++) {
        const frame_metrics current =
            measure_frame(&frame, &image, poses, (first_index + count) / (frame_count - 1));
        sum += current.psnr;
        min_psnr = MIN(min_psnr, current.psnr);
        if (count > 0) {
            squared_jitter_sum += pow(current.x - previous.x, 2) + pow(current.y - previous.y, 2);
            max_sharpness_change =
                MAX(max_sharpness_change, fabs(current.sharpness / previous.sharpness - 1));
        }
        previous = current;
    }
    g_free(image.samples);
    g_free(frame.samples);
    if (count < 2)
        return 1;
    printf("%.2f %.2f %.1f %.2f\n", sum / count, min_psnr,
           1000 * sqrt(squared_jitter_sum / (count - 1)), 100 * max_sharpness_change);
    return 0;
}
