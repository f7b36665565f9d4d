"""The tasks that the Transforms tab offers."""

PARTNERS = {
    "sentiment": {
        "positive": [
            "What a lovely surprise. I would go again.",
            "The soup was superb. So was the bread.",
            "It arrived early. Everything works.",
            "Our guide was kind. We learned a lot.",
        ],
        "negative": [
            "The wait was endless. Never again.",
            "The handle broke in a week. Nobody answered my letters.",
            "Our table was sticky. The fish was cold.",
            "A dull story. I left halfway through.",
        ],
    },
    "topic": {
        "travel": [
            "The night train leaves at ten. We booked a cabin.",
            "Ferries run twice a day. Bring your passport.",
            "The hostel is near the old town. Buses stop outside.",
            "Our flight lands at noon. We will hire a car.",
        ],
        "cooking": [
            "Soften the onions. Add the garlic last.",
            "Knead the dough well. Let it rest for an hour.",
            "Toast the spices first. Then stir in the lentils.",
            "Whisk three eggs. Fold in the flour.",
        ],
    },
    "other": {
        "not spam": [
            "See you at lunch. I will bring the notes.",
            "The meeting has moved. We are in room four.",
            "Thanks for the photos. The children loved them.",
            "I left the keys with Sam. Call if you need me.",
        ],
        "spam": [
            "You have won a prize. Claim it now.",
            "Cheap watches for sale. Reply today.",
            "Your parcel is on hold. Pay the fee at once.",
            "Earn a fortune from home. No skills are needed.",
        ],
    },
}
"""For each task, its classes, each with rows that a mixture can draw."""
UNION = {"other": "spam"}
"""A text is spam if any part of it is, so word shares would give a mixture the wrong label."""
