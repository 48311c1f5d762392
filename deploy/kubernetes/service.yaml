# A shared service: replicas that keep no state of their own.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: serdegate
spec:
  replicas: 3
  selector:
    matchLabels: { app.kubernetes.io/name: serdegate }
  template:
    metadata:
      labels: { app.kubernetes.io/name: serdegate }
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: serdegate }
      containers:
        - name: serdegate
          image: serdegate:0.2.0
          envFrom:
            - configMapRef: { name: serdegate }
            - secretRef: { name: serdegate-storage }
          env:
            # Named here so that no pod starts without it: the default catalog would die with the pod's disk.
            - name: SERDEGATE_CATALOG
              valueFrom:
                secretKeyRef: { name: serdegate, key: catalog }
            - name: SERDEGATE_API_KEY
              valueFrom:
                secretKeyRef: { name: serdegate, key: api-key }
            # Keeps serving while the Service stops sending requests here.
            - { name: SERDEGATE_SHUTDOWN_DELAY, value: 5s }
          ports:
            - { name: http, containerPort: 8081 }
            - { name: grpc, containerPort: 50051 }
            - { name: metrics, containerPort: 9464 }
          startupProbe:
            httpGet: { path: /readyz, port: 9464 }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: 9464 }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: 9464 }
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: serdegate-scratch, mountPath: /data, subPath: data }
            - { name: serdegate-scratch, mountPath: /tmp, subPath: tmp }
      volumes:
        # Spool files of requests in flight. Nothing that was acknowledged is here.
        - name: serdegate-scratch
          emptyDir: { sizeLimit: 10Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: serdegate
spec:
  selector: { app.kubernetes.io/name: serdegate }
  ports:
    - { name: http, port: 8081, targetPort: http }
    - { name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: serdegate
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: serdegate }
