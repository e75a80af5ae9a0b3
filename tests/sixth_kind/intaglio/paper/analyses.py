from intaglio.methods import method


@method(version=1)
def thickness(inputs, parameters, progress):
    return {"microns": float(inputs["readings"]["microns"].mean())}
