/* A gzip file is any number of members, each a header, deflated data and a checksum. */
#include "io/gzip.h"

#include <isa-l/igzip_lib.h>

struct Gzip {
    struct inflate_state state;
    bool within_member;
};

Gzip *gzip_new(void) { return NEW(Gzip, 1); }

bool gzip_is_within_member(const Gzip *gzip) { return gzip->within_member; }

static void offer(Gzip *gzip, Text input)
{
    gzip->state.next_in = (uint8_t *)input.bytes;
    gzip->state.avail_in = (uint32_t)input.length;
}

static Text left_over(const Gzip *gzip)
{
    return (Text){(const char *)gzip->state.next_in, gzip->state.avail_in};
}

/*
 * Tapes and some archivers pad a member with zeros. A header is used only once it is all there, since ISA-L
 * forgets the start of one that comes in pieces.
 */
static bool begin_member(Gzip *gzip, Text *input)
{
    while (input->length && !input->bytes[0])
        *input = text_from(*input, 1);
    if (!input->length)
        return true;
    struct isal_gzip_header header;
    isal_gzip_header_init(&header);
    isal_inflate_init(&gzip->state);
    offer(gzip, *input);
    const int status = isal_read_gzip_header(&gzip->state, &header);
    if (status != ISAL_DECOMP_OK)
        return status == ISAL_END_INPUT;
    gzip->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    gzip->within_member = true;
    *input = left_over(gzip);
    return true;
}

bool gzip_inflate(Gzip *gzip, Text *input, Buffer *into, size_t most)
{
    struct inflate_state *state = &gzip->state;
    for (;;) {
        if (!gzip->within_member && !begin_member(gzip, input))
            return false;
        if (!gzip->within_member)
            return true;
        offer(gzip, *input);
        state->next_out = (uint8_t *)buffer_room(into, most);
        state->avail_out = (uint32_t)most;
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            return false;
        *input = left_over(gzip);
        into->length += most - state->avail_out;
        gzip->within_member = state->block_state != ISAL_BLOCK_FINISH;
        if (state->avail_out < most || !input->length)
            return true;
    }
}
