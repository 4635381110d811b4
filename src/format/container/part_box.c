#include "format/container/part_box.h"

#include "format/container/boxes.h"

int64_t kf_read_part_start(GBytes *file)
{
    kf_box remaining = kf_box_get_root(file);
    for (kf_box box; kf_box_next(file, &remaining, &box);) {
        if (box.end - box.start == KF_PART_BOX_SIZE &&
            MATCHES_LITERAL(file, box.start + sizeof(uint32_t), KF_PART_BOX_PREFIX))
            return read_be(file, box.end - sizeof(uint32_t), sizeof(uint32_t));
    }
    return 0;
}
