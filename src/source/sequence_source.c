#include "source/sequence_source.h"

#include "decode/image/picture.h"
#include "image/convert.h"
#include "job/sequence_pattern.h"
#include "source/input_scan.h"
#include "util/path.h"

#include <inttypes.h>
#include <sys/stat.h>

typedef struct sequence_worker {
    kf_image picture;
    kf_converter converter;
} sequence_worker;

typedef struct sequence_source {
    kf_source_setup setup;
    kf_range trimmed_range;
    sequence_worker workers[];
} sequence_source;

static bool parse_pattern(const char *path, kf_pattern *pattern)
{
    const char *slash = strrchr(path, '/');
    return kf_pattern_parse(slash ? slash + 1 : path, pattern);
}

bool kf_is_sequence_pattern(const char *path)
{
    kf_pattern pattern = { 0 };
    struct stat file_stat;
    const bool is_pattern = parse_pattern(path, &pattern) && lstat(path, &file_stat) != 0;
    kf_pattern_release(&pattern);
    return is_pattern;
}

/* `names` are in natural order, so the numbers ascend. A gap is an error, but all are listed. */
static bool add_matches(const char *path, const kf_pattern *pattern, const GPtrArray *names,
                        GPtrArray *paths, kf_error *err)
{
    const char *slash = strrchr(path, '/');
    g_autofree char *directory = g_strndup(path, slash ? (size_t)(slash + 1 - path) : 0);
    int64_t expected_number = -1;
    bool ok = true;
    for (guint i = 0; i < names->len; i++) {
        int64_t number = 0;
        if (!kf_pattern_match(pattern, names->pdata[i], &number))
            continue;
        if (ok && expected_number >= 0 && number != expected_number) {
            g_autofree char *name = kf_pattern_format(pattern, expected_number);
            ok = kf_fail(err, KF_ERR_INPUT,
                         "%s%s: is missing from its sequence, which continues at %" PRId64
                         "; supply it, or give the directory with --sequence to close the gap",
                         directory, name, number);
        }
        expected_number = number + 1;
        g_ptr_array_add(paths, g_strconcat(directory, names->pdata[i], nullptr));
    }
    return ok && (expected_number >= 0 ||
                  kf_fail(err, KF_ERR_INPUT,
                          "%s: no file has that name or fits it as a pattern; check "
                          "the spelling and the count of digits",
                          path));
}

static bool list_frames(const char *path, GPtrArray *paths, kf_error *err)
{
    kf_pattern pattern = { 0 };
    if (kf_is_directory(path) || !parse_pattern(path, &pattern))
        return kf_scan_sequence_frames(path, paths, err);
    g_autofree char *directory = g_path_get_dirname(path);
    g_autoptr(GPtrArray) names = kf_list_directory(directory, err);
    const bool ok = names && add_matches(path, &pattern, names, paths, err);
    kf_pattern_release(&pattern);
    return ok;
}

static void list_files(const kf_input *input, GPtrArray *paths)
{
    kf_error ignored;
    list_frames(input->slide.path, paths, &ignored);
}

static bool probe(kf_input *input, const kf_job *, GPtrArray *, kf_error *err)
{
    GPtrArray *paths = input->private_data = g_ptr_array_new_with_free_func(g_free);
    if (!list_frames(input->slide.path, paths, err))
        return false;
    kf_picture first;
    const bool ok = kf_picture_probe(&first, paths->pdata[0], err);
    input->size = first.size;
    input->frame_count = paths->len;
    input->format = kf_format_rgb(KF_RGB, ok ? first.depth : 8);
    input->codec = KF_CODEC_OTHER;
    kf_picture_release(&first);
    return ok;
}

static void free_paths(void *paths)
{
    g_ptr_array_unref(paths);
}

/* The range has at least one frame, which may be past the end. */
static kf_range get_trimmed_range(const kf_input *input, kf_rate rate)
{
    const kf_trim trim = input->slide.trim;
    const int64_t first = kf_seconds_to_frames(trim.start, rate);
    const int64_t end = trim.end == KF_UNSET
                            ? input->frame_count
                            : MIN(kf_seconds_to_frames(trim.end, rate), input->frame_count);
    return (kf_range){ first, MAX(first, end - 1) };
}

bool kf_sequence_get_duration(const kf_input *input, kf_rate rate, kf_decimal *seconds,
                              kf_error *err)
{
    const kf_range trimmed_range = get_trimmed_range(input, rate);
    *seconds = kf_frames_to_seconds(kf_range_get_count(trimmed_range), rate);
    return trimmed_range.first < input->frame_count ||
           kf_fail(err, KF_ERR_USAGE, "--trim: %s ends at %.6g s; start before that",
                   input->slide.path,
                   kf_decimal_to_double(kf_frames_to_seconds(input->frame_count, rate)));
}

static void *open_sequence(const kf_source_setup *setup, kf_error *)
{
    sequence_source *sequence =
        g_malloc0(sizeof *sequence + (size_t)setup->worker_count * sizeof(sequence_worker));
    sequence->setup = *setup;
    sequence->trimmed_range = get_trimmed_range(setup->input, setup->rate);
    return sequence;
}

static bool convert_frame(void *self, int worker, int64_t index, const kf_image *frame,
                          kf_error *err)
{
    sequence_source *sequence = self;
    sequence_worker *state = &sequence->workers[worker];
    const GPtrArray *paths = sequence->setup.input->private_data;
    const int64_t number = MIN(sequence->trimmed_range.first + index, (int64_t)paths->len - 1);
    kf_picture picture;
    const bool ok = kf_picture_probe(&picture, paths->pdata[number], err) &&
                    kf_picture_load(&picture, &sequence->setup.canvas, 1, &state->picture, err) &&
                    kf_convert(&state->converter, &state->picture, nullptr, frame, err);
    kf_picture_release(&picture);
    return ok;
}

static void close_sequence(void *self)
{
    sequence_source *sequence = self;
    for (int i = 0; i < sequence->setup.worker_count; i++) {
        kf_image_release(&sequence->workers[i].picture);
        kf_converter_release(&sequence->workers[i].converter);
    }
    g_free(sequence);
}

const kf_source_ops kf_sequence_source = { .probe = probe,
                                           .free_private_data = free_paths,
                                           .list_files = list_files,
                                           .open = open_sequence,
                                           .convert_frame = convert_frame,
                                           .close = close_sequence };
