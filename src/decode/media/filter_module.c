#include "decode/media/filter_module.h"

#include "decode/media/av_frame_view.h"
#include "decode/media/libav_compat.h"
#include "util/module.h"

#include <glib.h>
#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>

struct kf_filter_graph {
    char *description;
    AVFilterGraph *filters;
    AVFilterContext *source, *sink;
    AVFrame *frame;
    int64_t sent_count;
};

static void destroy_graph(kf_filter_graph *graph)
{
    if (!graph)
        return;
    g_free(graph->description);
    avfilter_graph_free(&graph->filters);
    av_frame_free(&graph->frame);
    g_free(graph);
}

static int build_graph(kf_filter_graph *graph)
{
    AVFilterGraph *filters = graph->filters = avfilter_graph_alloc();
    graph->frame = av_frame_alloc();
    if (!filters || !graph->frame)
        return AVERROR(ENOMEM);
    filters->nb_threads = 1; /* each worker has a graph */
    const int code =
        avfilter_graph_parse_ptr(filters, graph->description, nullptr, nullptr, nullptr);
    if (code < 0)
        return code;
    graph->source = filters->filters[0];
    graph->sink = filters->filters[filters->nb_filters - 1];
    return avfilter_graph_config(filters, nullptr);
}

/* Ensures that *graph runs `chain`, with the size and format of `image` as input and output. */
static int ensure_graph(kf_filter_graph **graph, const kf_image *image, const char *chain)
{
    const int format = kf_get_av_pixel_format(image->format);
    g_autofree char *description =
        g_strdup_printf("buffer=video_size=%dx%d:pix_fmt=%d:time_base=1/1:pixel_aspect=1/1,%s,"
                        "format=%d,buffersink",
                        image->size.width, image->size.height, format, chain, format);
    if (*graph && strcmp((*graph)->description, description) == 0)
        return 0;
    av_log_set_level(AV_LOG_QUIET);
    destroy_graph(*graph);
    *graph = g_new0(kf_filter_graph, 1);
    (*graph)->description = g_steal_pointer(&description);
    const int code = build_graph(*graph);
    if (code < 0)
        g_clear_pointer(graph, destroy_graph);
    return code;
}

/* `fields` is nullptr for a progressive image. */
static int send_image(kf_filter_graph *graph, const kf_image *image, const kf_field_frames *fields)
{
    AVFrame *frame = graph->frame;
    av_frame_unref(frame);
    frame->format = kf_get_av_pixel_format(image->format);
    frame->width = image->size.width;
    frame->height = image->size.height;
    frame->pts = graph->sent_count++;
    if (fields)
        kf_frame_mark_interlaced(frame, fields->is_top_field_first);
    const int code = av_frame_get_buffer(frame, 0);
    if (code < 0)
        return code;
    const kf_image view = kf_wrap_av_frame(frame, image->format);
    kf_image_copy_pixels(&view, image);
    return av_buffersrc_add_frame(graph->source, frame);
}

/* Receives the next frame, and discards it if `dst` is nullptr. */
static int receive_image(kf_filter_graph *graph, const kf_image *dst)
{
    const int code = av_buffersink_get_frame(graph->sink, graph->frame);
    if (code >= 0 && dst) {
        const kf_image view = kf_wrap_av_frame(graph->frame, dst->format);
        kf_image_copy_pixels(dst, &view);
    }
    av_frame_unref(graph->frame);
    return code;
}

static bool check_result(int code, const char *task, const char *filter, kf_error *err)
{
    if (code == AVERROR(ENOMEM))
        return kf_fail_memory(err);
    return code >= 0 || kf_fail(err, KF_ERR_OUTPUT,
                                "cannot %s (%s); install a libavfilter that has the %s filter",
                                task, av_err2str(code), filter);
}

/* bwdif has one frame of delay, and filters only frames flagged as interlaced. Each result
 * therefore depends on its three frames alone, so any worker can produce it. */
static bool deinterlace(kf_filter_graph **graph, kf_field_frames fields, const kf_image *dst,
                        kf_error *err)
{
    int code = ensure_graph(graph, dst, "bwdif=mode=send_frame:deint=interlaced");
    /* bwdif ignores the neighbours of the first frame that it filters. */
    if (code >= 0 && !(*graph)->sent_count)
        code = send_image(*graph, fields.current, &fields);
    const kf_image *const images[] = { fields.previous, fields.current, fields.next };
    for (int i = 0; code >= 0 && i < 3; i++) {
        code = send_image(*graph, images[i], i == 1 ? &fields : nullptr);
        if (code >= 0)
            code = receive_image(*graph, i == 2 ? dst : nullptr);
    }
    return check_result(code, "deinterlace", "bwdif", err);
}

static bool tone_map(kf_filter_graph **graph, const kf_image *src, double peak_nits,
                     const kf_image *dst, kf_error *err)
{
    g_autofree char *chain =
        g_strdup_printf("tonemap=mobius:param=0.5:peak=%.0f/203:desat=0", peak_nits);
    int code = ensure_graph(graph, src, chain);
    if (code >= 0)
        code = send_image(*graph, src, nullptr);
    if (code >= 0)
        code = receive_image(*graph, dst);
    return check_result(code, "tone-map HDR", "tonemap", err);
}

KF_MODULE_EXPORT const kf_filter_module kf_module_filter = { .deinterlace = deinterlace,
                                                             .tone_map = tone_map,
                                                             .destroy = destroy_graph };
