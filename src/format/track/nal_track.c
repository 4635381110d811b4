#include "format/track/nal_track.h"

#include "format/h264/nal.h"
#include "format/h264/sei.h"

void kf_nal_track_release(kf_nal_track *track)
{
    kf_avc_track_release(&track->avc);
    kf_hevc_track_release(&track->hevc);
    *track = (kf_nal_track){ .is_hevc = track->is_hevc };
}

const char *kf_nal_track_add_clip(kf_nal_track *track, kf_span extradata, kf_nal_clip *clip)
{
    return track->is_hevc ? kf_hevc_track_add_clip(&track->hevc, extradata, &clip->length_size)
                          : kf_avc_track_add_clip(&track->avc, extradata, clip);
}

bool kf_nal_track_add_header(kf_nal_track *track, kf_span header)
{
    return track->is_hevc ? kf_hevc_track_add_header(&track->hevc, header)
                          : kf_avc_track_add_header(&track->avc, header);
}

GByteArray *kf_nal_track_write_record(const kf_nal_track *track, uint16_t sar_width,
                                      uint16_t sar_height)
{
    return track->is_hevc ? kf_hevc_track_write_record(&track->hevc)
                          : kf_avc_track_write_record(&track->avc, sar_width, sar_height);
}

kf_packet_kind kf_nal_track_classify(const kf_nal_track *track, kf_span packet)
{
    return track->is_hevc ? kf_hevc_track_classify(&track->hevc, packet)
                          : kf_avc_track_classify(&track->avc, packet);
}

GByteArray *kf_nal_track_get_static_sei(const kf_nal_track *track, kf_span packet,
                                        const kf_nal_clip *clip)
{
    GByteArray *sei = nullptr;
    kf_nal_reader reader = { .rest = packet, .length_size = clip->length_size };
    for (kf_span nal; kf_nal_read(&reader, &nal);) {
        if (track->is_hevc ? kf_hevc_get_nal_type(nal) == KF_HEVC_NAL_PREFIX_SEI
                           : kf_h264_get_nal_type(nal) == KF_H264_NAL_SEI)
            kf_sei_collect_static(&sei, nal, track->is_hevc ? KF_HEVC_NAL_HEADER_SIZE : 1);
    }
    return sei;
}

GByteArray *kf_nal_track_convert_packet(kf_nal_track *track, kf_span packet,
                                        const kf_nal_clip *clip, bool starts_run)
{
    return track->is_hevc ? kf_hevc_track_convert_packet(&track->hevc, packet, clip, starts_run)
                          : kf_avc_track_convert_packet(&track->avc, packet, clip);
}
