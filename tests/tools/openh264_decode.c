/* Decodes Annex B H.264 from stdin with OpenH264, and writes raw I420 frames to stdout in output
 * order. Exits with 1 on any decoder error, or if there is no frame. */
#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wels/codec_api.h>

static size_t frame_count;

[[noreturn]] static void fail(const char *operation, long status)
{
    (void)fprintf(stderr, "openh264-decode: %s failed with status %#lx after %zu frames\n",
                  operation, (unsigned long)status, frame_count);
    exit(EXIT_FAILURE);
}

static void check_status(const char *operation, long status)
{
    if (status)
        fail(operation, status);
}

static void write_frame(unsigned char *const planes[3], const SBufferInfo *info)
{
    if (info->iBufferStatus != 1)
        return;
    const SSysMEMBuffer *frame = &info->UsrData.sSystemBuffer;
    for (int plane = 0; plane < 3; plane++) {
        const int is_chroma = plane > 0;
        for (ptrdiff_t row = 0; row < frame->iHeight >> is_chroma; row++)
            (void)fwrite(planes[plane] + row * frame->iStride[is_chroma], 1,
                         (size_t)(frame->iWidth >> is_chroma), stdout);
    }
    frame_count++;
}

/* Returns the offset of the first start code from `offset` on, or the stream's size. */
static size_t find_start_code(const GByteArray *stream, size_t offset)
{
    const uint8_t *match = offset < stream->len
                               ? memmem(stream->data + offset, stream->len - offset, "\0\0\1", 3)
                               : nullptr;
    return match ? (size_t)(match - stream->data) : stream->len;
}

/* An access unit ends at the first NAL unit after a slice, unless that continues the picture. */
static size_t find_access_unit_end(const GByteArray *stream, size_t offset)
{
    bool has_slice = false;
    for (; (offset = find_start_code(stream, offset)) + 4 < stream->len; offset += 3) {
        const int type = stream->data[offset + 3] & 0x1f;
        const bool is_slice = type == 1 || type == 5;
        const bool is_first_macroblock = stream->data[offset + 4] & 0x80;
        if (has_slice && (is_slice ? is_first_macroblock : type >= 6 && type <= 9))
            return offset - (stream->data[offset - 1] == 0);
        has_slice |= is_slice;
    }
    return stream->len;
}

int main(void)
{
    g_autoptr(GByteArray) stream = g_byte_array_new();
    uint8_t block[BUFSIZ];
    for (size_t size; (size = fread(block, 1, sizeof block, stdin));)
        g_byte_array_append(stream, block, (guint)size);

    ISVCDecoder *decoder = nullptr;
    const SDecodingParam parameters = { .eEcActiveIdc = ERROR_CON_DISABLE,
                                        .sVideoProperty.eVideoBsType = VIDEO_BITSTREAM_AVC };
    check_status("WelsCreateDecoder", WelsCreateDecoder(&decoder));
    check_status("Initialize", (*decoder)->Initialize(decoder, &parameters));
    unsigned char *planes[3] = {};
    for (size_t start = 0, end; start < stream->len; start = end) {
        end = find_access_unit_end(stream, start);
        SBufferInfo info = {};
        check_status("DecodeFrameNoDelay",
                     (*decoder)->DecodeFrameNoDelay(decoder, stream->data + start,
                                                    (int)(end - start), planes, &info));
        write_frame(planes, &info);
    }

    int is_end = 1, buffered_count = 0;
    (*decoder)->SetOption(decoder, DECODER_OPTION_END_OF_STREAM, &is_end);
    (*decoder)->GetOption(decoder, DECODER_OPTION_NUM_OF_FRAMES_REMAINING_IN_BUFFER,
                          &buffered_count);
    for (; buffered_count > 0; buffered_count--) {
        SBufferInfo info = {};
        check_status("FlushFrame", (*decoder)->FlushFrame(decoder, planes, &info));
        write_frame(planes, &info);
    }
    (*decoder)->Uninitialize(decoder);
    WelsDestroyDecoder(decoder);
    check_status("decoding", frame_count == 0);
    check_status("writing", fflush(stdout) || ferror(stdout));
    return EXIT_SUCCESS;
}
