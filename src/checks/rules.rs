//! The rules: their names, default severities and explanations.

use serde::{Deserialize, Serialize};

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Normal in game art.
    Info,
    /// Probably a mistake.
    Warning,
    /// Breaks in an engine, or wrecks the character.
    Error,
}

impl Rule {
    /// Whether it runs unless it is turned off. The others run once they are given a level.
    ///
    /// ```
    /// assert!(!autorig::Rule::MissingSkin.is_on_by_default());
    /// ```
    pub fn is_on_by_default(self) -> bool {
        ![Self::MissingSkin, Self::VolumeLoss].contains(&self)
    }
}

macro_rules! rules {
    ($($variant:ident, $name:literal, $severity:ident, $summary:literal, $fix:literal, $more:literal;)*) => {
        /// Something that [`check`](crate::check) looks for.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $summary] #[serde(rename = $name)] $variant,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name by which flags, the config and reports know it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// Its usual severity. A target or gross damage can raise it, and harmless cases are lower.
            pub fn severity(self) -> Severity {
                match self { $(Self::$variant => Severity::$severity),* }
            }

            /// What it finds, in a sentence.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary),* }
            }

            /// What to do about a finding.
            pub fn fix(self) -> &'static str {
                match self { $(Self::$variant => $fix),* }
            }

            /// Why it matters, and exactly what is counted.
            pub fn explanation(self) -> &'static str {
                match self { $(Self::$variant => $more),* }
            }
        }
    };
}

rules! {
    Unreadable, "unreadable", Error, "The file cannot be read as glTF 2.0.",
    "export or download the file again",
    "The message names the place and the cause. The run goes on with the next file.";

    DuplicateVertices, "duplicate-vertices", Info, "Vertices repeat another in position and in every other attribute.",
    "merge by distance, or weld on export",
    "They waste memory and can be painted apart by accident. Vertices split at a UV, normal or material seam are not counted.";

    NonManifoldEdges, "non-manifold-edges", Info, "Edges are shared by three or more triangles.",
    "delete inner faces, or separate the pieces that meet there",
    "Engines draw them well, but subdivision, cloth and some binders fail on them. Edges are counted after joining vertices by position.";

    DisconnectedIslands, "disconnected-islands", Info, "The mesh is in several separate pieces.",
    "nothing, if the pieces are meant; otherwise join or delete them",
    "Eyes, teeth and clothes are usually islands. The count is of all pieces, after joining vertices by position.";

    OpenEdges, "open-edges", Info, "Edges belong to only one triangle.",
    "nothing, if the openings are meant; otherwise fill the holes",
    "Hems, hair cards and eye sockets are open by design. Each mesh is looked at alone, so the border with another mesh counts.";

    DegenerateTriangles, "degenerate-triangles", Info, "Triangles have no area, or repeat another.",
    "dissolve degenerate faces and delete doubled ones",
    "Triangles without area cost time and give bad normals. Doubled ones flicker, unless they are the back of a two-sided card.";

    InconsistentWinding, "inconsistent-winding", Warning, "Triangles are wound against their neighbours.",
    "recalculate the normals to the outside",
    "Where back faces are culled, these show as holes. The count is of the triangles that disagree with most of their piece.";

    InvertedNormals, "inverted-normals", Warning, "A closed piece is inside out.",
    "flip its normals, and apply any negative scale first",
    "The count is of the triangles of closed pieces that face inward. An outline shell does so on purpose.";

    LooseVertices, "loose-vertices", Info, "Vertices are in no triangle, line or point.",
    "delete loose geometry",
    "They are never drawn, but they are skinned and they widen the bounds.";

    UnappliedTransform, "unapplied-transform", Warning, "A mesh or a skeleton is under a scale, a rotation or a mirror.",
    "apply the transform before export",
    "A mirrored or non-uniform scale is a warning, because engines disagree on its normals and physics. A uniform scale or a rotation, as from a change of units or axes, is info. Props on joints are not looked at.";

    JointOutsideMesh, "joint-outside-mesh", Warning, "Joints that should deform lie outside the mesh.",
    "move the joints into the mesh, or check the units and up axis of both",
    "Counts the joints that are more than 5% of the diagonal from every surface, and that either have weight or, in an unbound file, would get it. In a skinned file it is info, unless they are a quarter of those with weight or one is a shoulder, elbow, hip or knee.";

    DuplicateJointNames, "duplicate-joint-names", Warning, "Joints of one skeleton share a name.",
    "rename them",
    "Engines find joints by name when they retarget or share animations. The count is of the joints whose name an earlier one has.";

    MultipleRoots, "multiple-roots", Info, "A skeleton has several top joints.",
    "parent them to one root joint",
    "Engines add a root by themselves. Unreal does so only for top joints with one parent node, so with that target others are a warning. The count is of the top joints.";

    TooManyJoints, "too-many-joints", Warning, "A skin has more joints than an engine takes.",
    "export only the deforming joints, or split the mesh",
    "More than a target or a budget allows is an error. Without either, more than 256 is a warning. The count is of the skin's joints.";

    UnweightedVertices, "unweighted-vertices", Error, "Vertices of a skinned mesh have no weight.",
    "run `autorig bind`, or `autorig weights set` on them",
    "Engines collapse them to the origin or pin them to the first joint, which pulls long spikes.";

    UnnormalizedWeights, "unnormalized-weights", Error, "A vertex's weights do not add up to one.",
    "run `autorig weights normalize`",
    "In engines that do not normalize, the vertex drifts toward or away from the origin. Sums within 0.01 of one pass.";

    InvalidWeights, "invalid-weights", Error, "Weights are negative or not finite, or name a joint that is missing or listed twice.",
    "run `autorig weights normalize`, or bind again",
    "Engines read outside their joint matrices or draw nothing. The count is of vertices.";

    TooManyInfluences, "too-many-influences", Warning, "Vertices follow more joints than an engine reads.",
    "run `autorig weights limit`, with --max-influences if the limit is not 4",
    "The extra weights are dropped on import. More than a target or a budget allows is an error. Without either, more than 4 is a warning.";

    SeamMismatch, "seam-mismatch", Warning, "Vertices at one position have different weights, so the seam tears.",
    "run `autorig weights smooth` there, or bind again",
    "Counts the vertices whose weights are more than 0.05 (L1) from those of the first vertex at their position, in any mesh of the skeleton. Hard pieces that merely touch are counted too.";

    WeightedHelperJoint, "weighted-helper-joint", Warning, "A root, control or end marker has weight.",
    "move that weight to a joint of the body with `autorig weights set`",
    "The vertices stay behind, or fly off with an IK target. Counts those with more than 0.05 on a root that stands away from the hips, on a joint that is named as a control and has no flesh around it, or on a last joint that is named as an end marker. It is info for end markers, and for pieces that follow nothing but the helper.";

    WeightBleed, "weight-bleed", Warning, "Vertices follow a joint across a gap.",
    "lower the joint there with `autorig weights set --value 0`",
    "A patch is a connected part of the surface with more than 0.1 on one joint. It bleeds if all of it mainly follows another branch of the skeleton and lies clearly nearer to that branch, and the way along the skeleton to the joint's bone is over three times the straight one and over 15% of the diagonal. Counts its vertices. A patch that stays under 0.2 is info. It is an error if a patch with a weight of 0.8 is joined to other flesh, and the joint's far patches hold 0.8% of the area, or 0.1% where the bone is farther by a quarter of the diagonal.";

    PoseStretch, "pose-stretch", Warning, "Triangles stretch far in mild test poses.",
    "smooth the weights there with `autorig weights smooth`",
    "In six seeded poses that turn each joint by up to 30 degrees, counts the triangles with an edge that grows to over four times its length and by over 2% of the diagonal. It is info unless one grows by over 15% of the diagonal.";

    DeadJoint, "dead-joint", Warning, "A joint lies in flesh and moves none of it.",
    "paint the joint's weights, or waive it if the part is meant to be stiff",
    "Counts the joints with no weight over 0.05 whose bone is surrounded by a surface that follows the joints above them. It is a warning for the long bones of limbs, for the head, for all the fingers of a hand, and where most of the skeleton is dead. Others, such as a spare joint in the spine, are info. It is an error where most of the skeleton is dead, with four or more long bones.";

    FarJoint, "far-joint", Warning, "Vertices follow a joint that is far from them.",
    "give them to a joint nearby with `autorig weights set`",
    "A patch is a connected part of the surface with more than 0.1 on one joint. It is far if it lies apart from the joint's nearer patches, and the joint's bone is 2.5 times as far from it as the nearest bone and farther by 8% of the diagonal. Hair, capes and weapons reach their joint, so they pass. Counts its vertices. A patch that stays under 0.2 is info.";

    ClipStretch, "clip-stretch", Warning, "Edges stretch far in the file's own animations.",
    "smooth the weights there with `autorig weights smooth`",
    "Plays up to 24 frames of each clip, and names the worst frame and its joints. Counts the edges that grow there to over twice their length and by over 2% of the diagonal, beyond any scaling of their joints. It is info unless one grows to over six times its length and by over 15% of the diagonal.";

    UnsupportedExtension, "unsupported-extension", Error, "The file needs a compression that the target does not read.",
    "export it uncompressed, or add --decompress to the autorig command that writes it",
    "The engine refuses the whole file. Counts Draco, meshopt and quantization in extensionsRequired, and only with a target.";

    WeightsOutsideDraco, "weights-outside-draco", Info, "A Draco mesh keeps its weights outside the compressed data.",
    "add --decompress to the autorig command that writes it, and compress it afterwards",
    "That is valid glTF, but Unity's glTFast reads only the compressed attributes, so the mesh does not move. With the target unity this is an error.";

    WeightsWithoutSkin, "weights-without-skin", Info, "A node shows a mesh with weights, and has no skin.",
    "give the node a skin, or a mesh of its own without weights",
    "The weights do nothing. Bevy drops them with a warning, unless another node does skin the mesh: then it can crash. With the target bevy the first is a warning and the second an error.";

    TooManyVertices, "too-many-vertices", Error, "The file has more vertices than its budget.",
    "simplify the meshes, or raise the budget",
    "Counts the stored vertices of all meshes that nodes show, each mesh once. There is no limit without a budget.";

    TooManyTriangles, "too-many-triangles", Error, "The file has more triangles than its budget.",
    "simplify the meshes, or raise the budget",
    "Counts the triangles of all meshes that nodes show, each mesh once. There is no limit without a budget.";

    TooManyMorphTargets, "too-many-morph-targets", Error, "A mesh has more morph targets than a budget or an engine allows.",
    "delete the targets that are not used, or split the mesh",
    "The count is of the mesh's targets. Bevy refuses a file with more than 256 on one mesh.";

    MissingSkin, "missing-skin", Error, "No mesh is skinned.",
    "export it with its skin, or run `autorig bind`",
    "A character that lost its skin on export stands still. Props have none, so this runs only on request.";

    MissingJoint, "missing-joint", Error, "A required joint is missing.",
    "add or rename the joint, and export joints that have no weight too",
    "Games find sockets and bones by name. Counts the required names and patterns that match no joint, nor any node below one.";

    SkeletonMismatch, "skeleton-mismatch", Error, "The skeleton differs from the reference.",
    "export it with the reference's skeleton",
    "Shared animations need the same names and parents. Counts the joints that are missing, extra or under another parent. Proportions may differ.";

    VolumeLoss, "volume-loss", Warning, "Joints collapse in the file's own animations.",
    "add twist joints and corrective shapes with `autorig correct`",
    "Plays each joint's farthest turn as a viewer does, morph targets included. Counts the joints where the evenly blended vertices lose over a quarter of their cross-section, as in a bend of 90 degrees or a twist of 60.";

    VrmFormat, "vrm-format", Error, "The file is no VRM, or does not say that it is one.",
    "export it again as a VRM",
    "Loaders go by extensionsUsed and specVersion. Like the other rules for VRM, it runs only with the target vrm.";

    VrmMeta, "vrm-meta", Error, "A VRM's name, authors or licence are missing or malformed.",
    "set them with `autorig convert` and --avatar-name, --author or --allow",
    "VRM 1.0 requires a name, an author and the address of its public licence, and each permission has its own few words. Counts the wrong fields.";

    VrmHumanoid, "vrm-humanoid", Error, "A VRM's humanoid map is incomplete, or does not fit its hierarchy.",
    "correct the map where the avatar was made, or fit a new skeleton with `autorig rig --replace`",
    "The map needs the hips, the spine, the head and three bones of each limb; for VRM 0.x also the chest and the neck. Each bone has a node of its own, with a positive scale, below the bone before it and no other. A finger's bones and the upper chest need the bone before them. Counts bones.";

    VrmRestPose, "vrm-rest-pose", Warning, "A VRM does not rest in a T-pose on the origin, in metres.",
    "pose it so where it was made, or make the avatar from its .glb with `autorig convert`",
    "Applications measure all motion from the rest pose, so any error in it shows in every motion. The long bones must be within 15 degrees of a T that faces +Z, or -Z for VRM 0.x; the soles or the hem within 3% of the height of the floor; the hips within 10% of it of the vertical axis; and the height from 0.1 to 10 metres. Scales must be uniform and positive, and the bones of VRM 0.x have no rotation or scale.";

    VrmExpressions, "vrm-expressions", Error, "A VRM's expressions, gaze or first-person settings are malformed.",
    "correct them where the avatar was made",
    "Each bind must name a morph target or a material that the file has, with a weight in range. A preset has one of VRM's names, and a custom expression has another. Counts the wrong fields.";

    VrmSprings, "vrm-springs", Error, "A VRM's springs or colliders are malformed.",
    "correct them where the avatar was made",
    "Nodes, colliders and groups must exist, and settings be in range. In VRM 1.0 each joint of a spring lies below the one before it, no node is in two springs, and a centre lies at or above the first joint and outside all other springs.";

    VrmConstraints, "vrm-constraints", Error, "A VRM's node constraints are malformed.",
    "correct them where the avatar was made",
    "A constraint is one of roll, aim and rotation, with a weight from 0 to 1 and a source that exists and does not depend on it. Counts the wrong fields.";
}
