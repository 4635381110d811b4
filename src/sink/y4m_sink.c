#include "sink/sink_caps.h"
#include "util/file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct y4m_sink {
    kf_sink_setup setup;
    kf_buffer packed_plane; /* a plane without row padding */
    int64_t byte_count;
} y4m_sink;

static bool write_stdout(y4m_sink *sink, const void *data, size_t byte_count, kf_error *err)
{
    const int code = kf_write_all(STDOUT_FILENO, data, byte_count);
    sink->byte_count += (int64_t)byte_count;
    return code == 0 || kf_fail_writing(err, "standard output", code);
}

static void destroy_sink(void *self)
{
    y4m_sink *sink = self;
    kf_buffer_release(&sink->packed_plane);
    g_free(sink);
}

static void *open_sink(const kf_sink_setup *setup, kf_error *err)
{
    /* The default 64 kB pipe buffer would wake the reader fifty times per frame. */
    constexpr int pipe_size = 1 << 20;
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, pipe_size);
    y4m_sink *sink = g_new0(y4m_sink, 1);
    sink->setup = *setup;
    const kf_rate rate = setup->timeline->rate;
    g_autofree char *header = g_strdup_printf(
        "YUV4MPEG2 W%d H%d F%d:%d Ip A1:1 C%s XCOLORRANGE=LIMITED XCOLORSPACE=BT709\n",
        setup->size.width, setup->size.height, rate.num, rate.den,
        setup->format.depth > 8 ? "420p10" : "420jpeg");
    if (write_stdout(sink, header, strlen(header), err))
        return sink;
    destroy_sink(sink);
    return nullptr;
}

static bool write_plane(y4m_sink *sink, const kf_image *image, int plane, kf_error *err)
{
    const kf_size size = kf_image_get_plane_size(image, plane);
    const size_t row_size = (size_t)size.width * kf_image_get_pixel_step(image);
    const size_t byte_count = row_size * (size_t)size.height;
    if (row_size == (size_t)image->strides[plane])
        return write_stdout(sink, image->planes[plane], byte_count, err);
    if (!kf_buffer_reserve(&sink->packed_plane, byte_count, err))
        return false;
    for (int y = 0; y < size.height; y++)
        memcpy(sink->packed_plane.data + (size_t)y * row_size, kf_image_get_row(image, plane, y),
               row_size);
    return write_stdout(sink, sink->packed_plane.data, byte_count, err);
}

static bool write_frames(void *self, const kf_frame *frame, kf_error *err)
{
    static const char frame_header[] = "FRAME\n";
    bool ok = true;
    for (int64_t remaining_count = kf_range_get_count(frame->indices); ok && remaining_count > 0;
         remaining_count--) {
        ok = write_stdout(self, frame_header, strlen(frame_header), err);
        for (int i = 0; ok && i < kf_format_get_plane_count(frame->image.format); i++)
            ok = write_plane(self, &frame->image, i, err);
    }
    return ok;
}

/* Reports the output size, which cannot be read back from a pipe. */
static bool finish_sink(void *self, kf_error *)
{
    const y4m_sink *sink = self;
    sink->setup.result->output_size = sink->byte_count;
    return true;
}

bool kf_y4m_query_caps(const kf_sink_request *request, kf_sink_caps *caps, kf_error *err)
{
    static const kf_sink_ops ops = { .open = open_sink,
                                     .write_frame = write_frames,
                                     .finish = finish_sink,
                                     .destroy = destroy_sink };
    const kf_job *job = request->job;
    if (kf_job_has_alpha(job))
        return kf_fail(err, KF_ERR_USAGE,
                       "transparent: Y4M has no alpha; write .webm, .mov or PNG frames");
    if (job->codec != KF_CODEC_OTHER)
        return kf_fail(err, KF_ERR_USAGE, "--codec: Y4M is not encoded; drop it, or write a file");
    if (job->depth == 16)
        return kf_fail(err, KF_ERR_USAGE, "--bit-depth 16: is for PNG frames and hashes; give 10");
    *caps = (kf_sink_caps){ .ops = &ops,
                            .format = kf_format_yuv(KF_YUV420, job->depth > 8 ? 10 : 8),
                            .needs_even_size = true,
                            .is_draw_bound = true,
                            .max_run_length = KF_DEFAULT_MAX_RUN_LENGTH };
    return true;
}
