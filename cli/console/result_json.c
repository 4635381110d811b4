#include "cli/console/result_json.h"

#include "compare/report/json_string.h"

/* In json_pack, "*" omits a key whose value is null. */

static json_t *pack_optional_integer(int64_t value)
{
    return value == KF_UNSET ? nullptr : json_integer(value);
}

static json_t *pack_ramp(const kf_ramp_info *ramp)
{
    return json_pack("{ss,so,so*}", "kind", ramp->kind, "frames", json_integer(ramp->frame_count),
                     "wipe", kf_make_json_string(ramp->wipe));
}

static json_t *pack_slide(const GArray *slides, guint index)
{
    const kf_slide_info *slide = &g_array_index(slides, kf_slide_info, index);
    return json_pack("{so*,ss*,so*,so*,so*,so,so,so,so,so}", "page",
                     slide->page ? json_integer(slide->page) : nullptr, "motion", slide->motion,
                     "caption", kf_make_json_string(slide->caption), "picture",
                     kf_make_json_string(slide->path), "title", kf_make_json_string(slide->title),
                     "start", json_integer(slide->first_frame), "frames",
                     json_integer(slide->frame_count), "in", pack_ramp(&slide->in), "hold",
                     json_integer(slide->hold_frame_count), "out", pack_ramp(&slide->out));
}

static json_t *pack_overlay(const GArray *overlays, guint index)
{
    const kf_overlay_info *overlay = &g_array_index(overlays, kf_overlay_info, index);
    return json_pack("{so*,so*,so,so}", "picture", kf_make_json_string(overlay->path), "text",
                     kf_make_json_string(overlay->text), "start",
                     json_integer(overlay->first_frame), "frames",
                     json_integer(overlay->frame_count));
}

static json_t *pack_chunk(const GArray *chunks, guint index)
{
    const kf_chunk_info *chunk = &g_array_index(chunks, kf_chunk_info, index);
    return json_pack("{so,so,ss}", "start", json_integer(chunk->first_frame), "frames",
                     json_integer(chunk->frame_count), "action",
                     kf_get_stream_action_name(chunk->action));
}

static json_t *pack_stream(const GArray *streams, guint index)
{
    const kf_stream_mapping *stream = &g_array_index(streams, kf_stream_mapping, index);
    return json_pack("{si,ss,ss*,ss,ss*,ss*,so*}", "input", stream->input_index, "type",
                     kf_get_stream_kind_name(stream->kind), "name", stream->name, "action",
                     kf_get_stream_action_name(stream->action), "reason", stream->reason, "loss",
                     stream->loss, "output_track",
                     stream->output_track ? json_integer(stream->output_track) : nullptr);
}

static json_t *pack_array(const GArray *items, json_t *(*pack_item)(const GArray *, guint))
{
    json_t *array = items ? json_array() : nullptr;
    for (guint i = 0; items && i < items->len; i++)
        json_array_append_new(array, pack_item(items, i));
    return array;
}

static json_t *pack_plan(const kf_job_result *result)
{
    return json_pack(
        "{so,so*,si,si,sf,sf,so*,so*,so*,so*}", "frames", json_integer(result->frame_count),
        "copied", pack_optional_integer(result->copied_frame_count), "width",
        result->frame_size.width, "height", result->frame_size.height, "fps", result->fps,
        "seconds", result->seconds, "timeline", pack_array(result->slides, pack_slide), "overlays",
        pack_array(result->overlays, pack_overlay), "chunks",
        pack_array(result->chunks, pack_chunk), "streams",
        pack_array(result->streams, pack_stream));
}

char *kf_format_result_json(const kf_job_result *result, const char *job_label)
{
    const kf_error *error = &result->error;
    json_auto_t *object = json_pack(
        "{so*,si,so*,so*,so*,so*}", "job", kf_make_json_string(job_label), "status", error->status,
        "error", error->status > KF_DIFFERENT ? kf_make_json_string(error->message) : nullptr,
        result->is_golden ? "golden" : "output", kf_make_json_string(result->target_path),
        "skipped", result->skip_reason != KF_NOT_SKIPPED ? json_true() : nullptr, "unchanged",
        result->skip_reason == KF_SKIP_UNCHANGED ? json_true() : nullptr);
    if (result->frame_count)
        json_object_update_new(object, pack_plan(result));
    json_t *notes = json_array();
    for (guint i = 0; i < result->notes->len; i++)
        json_array_append_new(notes, kf_make_json_string(result->notes->pdata[i]));
    json_t *check = result->check.json ? json_loads(result->check.json, 0, nullptr) : nullptr;
    json_object_update_new(object,
                           json_pack("{so*,so*,so,sf}", "check", check, "bytes",
                                     pack_optional_integer(result->output_size), "notes", notes,
                                     "elapsed", kf_job_result_get_elapsed_seconds(result)));
    g_autofree char *json = json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(10));
    return g_strconcat(json, "\n", nullptr);
}
