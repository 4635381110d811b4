#include "format/image/foreign_format.h"

#include "util/byte_reader.h"

#define SIGNATURE(offset, literal) offset, literal, sizeof(literal) - 1
#define AUDIO(format) format " audio file", KF_AUDIO_INPUT_REMEDY
#define IMAGE(format) format " image", "convert it to PNG"
#define DOCUMENT(description) description, "export it as PDF"

static const struct {
    size_t offset;
    const char *signature;
    size_t size;
    const char *description, *remedy;
} formats[] = {
    { SIGNATURE(0, "ID3"), AUDIO("an ID3-tagged") },
    { SIGNATURE(0, "\xff\xfb"), AUDIO("an MP3") },
    { SIGNATURE(0, "\xff\xfa"), AUDIO("an MP3") },
    { SIGNATURE(0, "\xff\xf3"), AUDIO("an MP3") },
    { SIGNATURE(0, "\xff\xe3"), AUDIO("an MP3") },
    { SIGNATURE(0, "\xff\xfd"), AUDIO("an MP2") },
    { SIGNATURE(0, "\xff\xf1"), AUDIO("an AAC") },
    { SIGNATURE(0, "\xff\xf9"), AUDIO("an AAC") },
    { SIGNATURE(0, "\x0b\x77"), AUDIO("an AC-3") },
    { SIGNATURE(0, "fLaC"), AUDIO("a FLAC") },
    { SIGNATURE(0, "caff"), AUDIO("a CAF") },
    { SIGNATURE(0, "wvpk"), AUDIO("a WavPack") },
    { SIGNATURE(0, "#!AMR"), AUDIO("an AMR") },
    { SIGNATURE(8, "WAVE"), AUDIO("a WAV") },
    { SIGNATURE(8, "AIF"), AUDIO("an AIFF") },
    { SIGNATURE(0, "8BPS"), IMAGE("a Photoshop") },
    { SIGNATURE(0, "gimp xcf"), IMAGE("a GIMP") },
    { SIGNATURE(4, "jP  "), IMAGE("a JPEG 2000") },
    { SIGNATURE(0, "\xff\x4f\xff\x51"), IMAGE("a JPEG 2000") },
    { SIGNATURE(0, "II\xbc"), IMAGE("a JPEG XR") },
    { SIGNATURE(0, "qoif"), IMAGE("a QOI") },
    { SIGNATURE(0, "DDS "), IMAGE("a DDS") },
    { SIGNATURE(1, "KTX "), IMAGE("a KTX") },
    { SIGNATURE(0, "#?R"), IMAGE("a Radiance HDR") },
    { SIGNATURE(0, "\0\0\1\0"), IMAGE("an ICO") },
    { SIGNATURE(0, "P4\n"), IMAGE("a PBM") },
    { SIGNATURE(0, "P5\n"), IMAGE("a PGM") },
    { SIGNATURE(0, "P6\n"), IMAGE("a PPM") },
    { SIGNATURE(0, "P7\n"), IMAGE("a PAM") },
    { SIGNATURE(8, "crx "), IMAGE("a Canon raw") },
    { SIGNATURE(0, "FUJIFILM"), IMAGE("a Fujifilm raw") },
    { SIGNATURE(0, "%!PS"), DOCUMENT("a PostScript file") },
    { SIGNATURE(0, "\xd0\xcf\x11\xe0"), DOCUMENT("a Microsoft Office document") },
    { SIGNATURE(0, "PK\3\4"), "a ZIP archive or an office document",
      "extract it, or export it as PDF" },
    { SIGNATURE(0, "\x1f\x8b"), "a gzip file", "decompress it" },
};

bool kf_fail_foreign_format(kf_error *err, const char *name, GBytes *file)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (matches_bytes(file, formats[i].offset, formats[i].signature, formats[i].size))
            return kf_fail(err, KF_ERR_INPUT, "%s: is %s; %s", name, formats[i].description,
                           formats[i].remedy);
    }
    return kf_fail(err, KF_ERR_INPUT,
                   "%s: %s; give a PNG, JPEG, WebP, TIFF, GIF, HEIC, AVIF, BMP, TGA, JPEG XL, EXR, "
                   "DPX, SVG, PDF or video",
                   name, g_bytes_get_size(file) ? "unrecognised image format" : "is empty");
}
