// "Cube Map Face Selection and Transformations", and the edges between faces.
#include "backends/reference/images/images.h"

// For each face, which component of the direction is its s and its t, and with what sign. Face f
// looks along the axis f / 2, backwards if f is odd.
static const struct {
    uint8_t s, t;
    int8_t s_sign, t_sign;
} face_axes[6] = {{2, 1, -1, -1}, {2, 1, 1, -1}, {0, 2, 1, 1},
                  {0, 2, 1, -1},  {0, 1, 1, -1}, {0, 1, -1, -1}};

static Interval major_of(uint32_t face, const Interval direction[3]) {
    return interval_scaled(direction[face / 2], face % 2 ? -1 : 1);
}

static Interval minor_of(uint32_t face, uint32_t which, const Interval direction[3]) {
    return which ? interval_scaled(direction[face_axes[face].t], face_axes[face].t_sign)
                 : interval_scaled(direction[face_axes[face].s], face_axes[face].s_sign);
}

// z wins over y, and y over x.
static uint32_t nominal_face(const Interval direction[3]) {
    uint32_t axis = 2;
    for (uint32_t other = 2; other-- > 0;)
        if (fabs(direction[other].nominal) > fabs(direction[axis].nominal))
            axis = other;
    return 2 * axis + (direction[axis].nominal < 0);
}

static Interval face_coordinate(uint32_t face, uint32_t which, const Interval direction[3]) {
    const Interval ratio =
        interval_quotient(minor_of(face, which, direction), major_of(face, direction));
    return interval_clamped(interval_sum(interval_scaled(ratio, 0.5), interval_at(0.5)), 0, 1);
}

// A device may break a tie in any way.
uint32_t cube_faces(const Interval direction[3], FacePlace faces[6]) {
    double least_major = 0;
    for (uint32_t axis = 0; axis < 3; axis++)
        least_major = fmax(least_major, interval_size(direction[axis]).low);
    const uint32_t first = nominal_face(direction);
    uint32_t count = 0;
    for (uint32_t i = 0; i < 6; i++) {
        const uint32_t face = (first + i) % 6;
        if (i == 0 || major_of(face, direction).high >= least_major)
            faces[count++] = (FacePlace){face, face_coordinate(face, 0, direction),
                                         face_coordinate(face, 1, direction)};
    }
    return count;
}

// The direction through the texel's centre points at the texel that it stands for.
void cube_neighbour_texel(TexelPlace *place, int64_t side) {
    const uint32_t face = (uint32_t)(place->layer % 6);
    Interval direction[3];
    direction[face / 2] = interval_at((double)(face % 2 ? -side : side));
    direction[face_axes[face].s] =
        interval_at((double)((2 * place->position[0] + 1 - side) * face_axes[face].s_sign));
    direction[face_axes[face].t] =
        interval_at((double)((2 * place->position[1] + 1 - side) * face_axes[face].t_sign));
    const uint32_t next = nominal_face(direction);
    place->layer += (int64_t)next - face;
    for (uint32_t which = 0; which < 2; which++)
        place->position[which] = MIN(
            (int64_t)(face_coordinate(next, which, direction).nominal * (double)side), side - 1);
}

void cube_gradients(uint32_t face, const Interval direction[3], const Interval change[3],
                    Interval result[2]) {
    const Interval major = major_of(face, direction);
    for (uint32_t which = 0; which < 2; which++) {
        const Interval slope = interval_quotient(minor_of(face, which, direction), major);
        const Interval across = interval_difference(
            minor_of(face, which, change), interval_product(slope, major_of(face, change)));
        result[which] = major.low > 0 ? interval_scaled(interval_quotient(across, major), 0.5)
                                      : (Interval){0, -INFINITY, INFINITY};
    }
}
