#include "plan/copy_module.h"

#include "decode/media/libav_compat.h"
#include "encode/codecs/codecs.h"
#include "encode/h264/h264_encoders.h"
#include "plan/copy_runs.h"
#include "source/clip_source.h"

/* What clips must share, because a track states it only once. */
typedef struct track_properties {
    kf_color_tags stated_tags;
    int chroma_location;
    uint32_t prores_profile;
} track_properties;

typedef struct copy_planner {
    const kf_copy_request *request;
    kf_copy_plan *plan;
    int64_t copied_frame_count;
    int64_t mismatched_frame_count; /* could be copied, but not into this track */

    /* The track, once the plan has a model. */
    AVRational time_base;
    track_properties properties;
    GPtrArray *headers; /* of GBytes: the extradata of each of plan->source.header_paths */
    kf_nal_track nal;

    /* Only one clip is open at a time. */
    kf_media *media;
    kf_nal_track clip_nal;
} copy_planner;

static const char NO_GOP_OBSTACLE[] = "it has no closed GOP that is unchanged";

static kf_span get_extradata(const kf_media *media)
{
    const AVCodecParameters *parameters = media->stream->codecpar;
    return (kf_span){ .data = parameters->extradata, .size = (size_t)parameters->extradata_size };
}

static track_properties get_track_properties(const kf_media *media)
{
    const AVCodecParameters *parameters = media->stream->codecpar;
    return (track_properties){
        .stated_tags = { .primaries = (int)parameters->color_primaries,
                         .transfer = (int)parameters->color_trc,
                         .matrix = (int)parameters->color_space },
        .chroma_location = (int)parameters->chroma_location,
        .prores_profile = parameters->codec_id == AV_CODEC_ID_PRORES ? parameters->codec_tag : 0,
    };
}

static kf_h264_splice_limits get_h264_limits(const kf_avc_track *avc, int reorder_depth)
{
    return (kf_h264_splice_limits){ .sps = avc->common_sps,
                                    .parameter_set_id = kf_avcc_find_free_id(&avc->avcc),
                                    .reorder_depth = reorder_depth };
}

/* Returns why the open clip cannot be copied into any track, or null. */
static const char *check_clip(copy_planner *planner, const kf_video_info *info)
{
    const AVStream *stream = planner->media->stream;
    const AVCodecParameters *parameters = stream->codecpar;
    const kf_rate rate = planner->request->timeline->rate;
    if (!kf_size_equal(info->size, (kf_size){ parameters->width, parameters->height }))
        return "its container and its bitstream state different sizes";
    if (!kf_orientation_is_upright(info->orientation) &&
        !kf_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX))
        return "its rotation is stated only in the bitstream";
    if (av_cmp_q(stream->time_base, (AVRational){ rate.den, rate.num }) > 0)
        return "its time base is coarser than one frame";
    if (!kf_codec_has_nal_units(info->codec))
        return nullptr;
    kf_nal_track *track = &planner->clip_nal;
    kf_nal_track_release(track);
    track->is_hevc = planner->nal.is_hevc = info->codec == KF_CODEC_HEVC;
    const char *obstacle =
        kf_nal_track_add_clip(track, get_extradata(planner->media), &(kf_nal_clip){});
    if (obstacle)
        return obstacle;
    if (track->is_hevc)
        return kf_x265_can_splice(&track->hevc.common_sps, info->size)
                   ? nullptr
                   : "x265 cannot match its profile or its coded size";
    const kf_h264_splice_limits limits = get_h264_limits(&track->avc, 0);
    return kf_x264_can_splice(&limits) ? nullptr : "x264 cannot match its profile";
}

static const char *find_mismatch(const copy_planner *planner, const kf_video_info *info)
{
    const kf_video_info *model = kf_clip_get_info(planner->plan->model);
    const track_properties actual = get_track_properties(planner->media);
    const track_properties *expected = &planner->properties;
    if (memcmp(&info->orientation, &model->orientation, sizeof info->orientation) != 0)
        return "its rotation differs from that of the copied clips";
    if ((int64_t)info->pixel_aspect.num * model->pixel_aspect.den !=
        (int64_t)model->pixel_aspect.num * info->pixel_aspect.den)
        return "its sample aspect ratio differs from that of the copied clips";
    if (actual.stated_tags.primaries != expected->stated_tags.primaries ||
        actual.stated_tags.transfer != expected->stated_tags.transfer ||
        actual.stated_tags.matrix != expected->stated_tags.matrix ||
        actual.chroma_location != expected->chroma_location)
        return "its colour tags differ from those of the copied clips";
    if (actual.prores_profile != expected->prores_profile)
        return "its profile differs from that of the copied clips";
    return nullptr;
}

/* Adds the open clip to the track, and sets *header_index. Returns the obstacle, or null. */
static const char *add_to_track(copy_planner *planner, const kf_input *clip, guint *header_index)
{
    kf_copy_plan *plan = planner->plan;
    const kf_video_info *info = kf_clip_get_info(clip);
    const char *obstacle = plan->model ? find_mismatch(planner, info) : nullptr;
    if (obstacle)
        return obstacle;
    const kf_span extradata = get_extradata(planner->media);
    g_autoptr(GBytes) header = g_bytes_new(extradata.data, extradata.size);
    if (g_ptr_array_find_with_equal_func(planner->headers, header, g_bytes_equal, header_index))
        return nullptr;
    *header_index = planner->headers->len;
    if (*header_index == KF_MAX_COPIED_HEADERS)
        return "the track has too many different parameter sets";
    if (kf_codec_has_nal_units(info->codec))
        obstacle = kf_nal_track_add_clip(&planner->nal, extradata, &(kf_nal_clip){});
    if (obstacle)
        return obstacle;
    g_ptr_array_add(planner->headers, g_steal_pointer(&header));
    plan->source.header_paths[plan->source.header_count++] = clip->slide.path;
    if (!plan->model) {
        plan->model = clip;
        plan->source.pixel_aspect = info->pixel_aspect;
        const AVRational aspect = planner->media->stream->codecpar->sample_aspect_ratio;
        plan->hevc_limits.sar_width = aspect.num;
        plan->hevc_limits.sar_height = aspect.den;
        planner->time_base = planner->media->stream->time_base;
        planner->properties = get_track_properties(planner->media);
        plan->stated_tags = planner->properties.stated_tags;
    }
    return nullptr;
}

static bool open_clip(copy_planner *planner, const char *path, kf_error *err)
{
    if (planner->media && strcmp(planner->media->path, path) == 0)
        return true;
    kf_media_close(planner->media);
    planner->media = kf_media_open_packets(path, AVMEDIA_TYPE_VIDEO, err);
    return planner->media;
}

/* Keeps the chunks from `first_index` if the track can hold them. Returns the obstacle, or null. */
static const char *accept_runs(copy_planner *planner, const kf_run_search *search,
                               guint first_index)
{
    GArray *chunks = search->chunks;
    if (chunks->len == first_index)
        return NO_GOP_OBSTACLE;
    guint header_index = 0;
    const char *obstacle = add_to_track(planner, search->clip, &header_index);
    for (guint i = first_index; i < chunks->len; i++) {
        kf_chunk *chunk = &g_array_index(chunks, kf_chunk, i);
        chunk->copy.header_index = (int)header_index;
        *(obstacle ? &planner->mismatched_frame_count : &planner->copied_frame_count) +=
            kf_range_get_count(chunk->frames);
    }
    if (obstacle)
        g_array_set_size(chunks, first_index);
    else
        planner->plan->source.reorder_depth = search->reorder_depth;
    return obstacle;
}

static bool plan_range(copy_planner *planner, kf_passthrough_range range, kf_error *err)
{
    const kf_copy_request *request = planner->request;
    kf_copy_plan *plan = planner->plan;
    const int input_index = request->timeline->items[range.item_index].slide_index;
    const kf_input *clip = &request->inputs[input_index];
    if (request->obstacles[input_index])
        return true;
    if (!open_clip(planner, clip->slide.path, err))
        return false;
    const char *obstacle = check_clip(planner, kf_clip_get_info(clip));
    if (!obstacle) {
        const guint first_index = plan->chunks->len;
        kf_run_search search = {
            .timeline = request->timeline,
            .clip = clip,
            .range = range,
            .media = planner->media,
            .nal = &planner->clip_nal,
            .time_base = plan->model ? planner->time_base : planner->media->stream->time_base,
            .chunks = plan->chunks,
            .reorder_depth = plan->source.reorder_depth,
        };
        if (!kf_find_packet_runs(&search, err))
            return false;
        obstacle = accept_runs(planner, &search, first_index);
        if (search.has_uncopyable_packet)
            g_clear_pointer(&planner->media, kf_media_close);
    }
    if (!obstacle || plan->obstacles[input_index] == NO_GOP_OBSTACLE)
        plan->obstacles[input_index] = obstacle;
    return true;
}

/* The first clip with a run becomes the model. Afterwards only the planner's counts are valid. */
static bool plan_track(copy_planner *planner, const GArray *ranges, kf_error *err)
{
    const kf_copy_request *request = planner->request;
    kf_copy_plan *plan = planner->plan;
    *plan = (kf_copy_plan){ .chunks = g_array_new(false, false, sizeof(kf_chunk)),
                            .obstacles = g_new(const char *, (size_t)request->input_count) };
    for (int i = 0; i < request->input_count; i++)
        plan->obstacles[i] = request->obstacles[i] ? request->obstacles[i] : NO_GOP_OBSTACLE;
    planner->headers = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    bool ok = true;
    for (guint i = 0; ok && i < ranges->len; i++)
        ok = plan_range(planner, g_array_index(ranges, kf_passthrough_range, i), err);
    plan->h264_limits = get_h264_limits(&planner->nal.avc, plan->source.reorder_depth);
    plan->hevc_limits.sps = planner->nal.hevc.common_sps;
    plan->hevc_limits.reorder_depth = plan->source.reorder_depth;
    g_ptr_array_unref(planner->headers);
    kf_nal_track_release(&planner->nal);
    kf_nal_track_release(&planner->clip_nal);
    kf_media_close(planner->media);
    return ok;
}

static bool plan_copy(const kf_copy_request *request, kf_copy_plan *plan, kf_error *err)
{
    g_autoptr(GArray) ranges = kf_find_passthrough_ranges(request->timeline);
    copy_planner first = { .request = request, .plan = plan };
    if (!plan_track(&first, ranges, err))
        return false;
    if (first.mismatched_frame_count <= first.copied_frame_count)
        return true;

    /* The model may be the outlier, so try the clips that did not match it. */
    g_autofree const char **obstacles = g_new(const char *, (size_t)request->input_count);
    for (int i = 0; i < request->input_count; i++)
        obstacles[i] = plan->obstacles[i]
                           ? request->obstacles[i]
                           : "its stream parameters differ from those of the copied clips";
    kf_copy_request other_request = *request;
    other_request.obstacles = obstacles;
    kf_copy_plan other_plan;
    copy_planner second = { .request = &other_request, .plan = &other_plan };
    const bool ok = plan_track(&second, ranges, err);
    if (second.copied_frame_count > first.copied_frame_count) {
        kf_copy_plan_release(plan);
        *plan = other_plan;
    } else {
        kf_copy_plan_release(&other_plan);
    }
    return ok;
}

KF_MODULE_EXPORT const kf_copy_module kf_module_copy = { .plan = plan_copy };
